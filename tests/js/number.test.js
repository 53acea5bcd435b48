import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNumber } from "../../static/js/questions/number.js";

test("a number is read as people type it", () => {
  const typed = { " 34 ": 34, "1,5": 1.5, 1.5: 1.5, ",5": 0.5, "7.": 7, "−3": -3, "+2": 2 };
  const scripts = { "٣٤": 34, "۳۴٫۵": 34.5, "३४": 34, "৯": 9, "３４": 34, "0,125": 0.125 };
  for (const [text, value] of Object.entries({ ...typed, ...scripts })) {
    for (const language of ["en", "de"]) assert.equal(parseNumber(text, language), value, text);
  }
});

test("what is no number, or may be a thousand times larger, is refused", () => {
  for (const text of ["", "-", "1e3", "0x10", "1 000", "1,000.5", "Infinity", "3 years", "1,500"]) {
    assert.ok(Number.isNaN(parseNumber(text, "en")), text);
  }
  assert.deepEqual([parseNumber("1.500", "de"), parseNumber("1,500", "de")], [NaN, 1.5]);
});
