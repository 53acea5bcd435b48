import assert from "node:assert/strict";
import { test } from "node:test";
import { isSmoothEnough } from "../../static/js/participation/playback-check.js";

/** The verdict on plays written as "." for a smooth one and "x" for a choppy one. */
function verdict(plays, max_percent = 25) {
  const measured = [...plays].map((play) => ({ longest_gap_ms: play === "x" ? 400 : 17 }));
  return isSmoothEnough(measured, { gap_ms: 250, max_percent });
}

test("a device passes once it is within the rule, and fails once it cannot be", () => {
  const plays = ["", ".", "x", "x..", "x...", "xxx", "x.xxx"];
  assert.deepEqual(
    plays.map((each) => verdict(each)),
    [undefined, true, undefined, undefined, true, undefined, false],
  );
});

test("two freezes never turn someone away, and the check always ends", () => {
  assert.equal(verdict("xx", 0), undefined);
  assert.equal(verdict("xx..........", 0), true);
  assert.equal(verdict("xxx", 0), false);
  assert.equal(verdict("xxx", 100), true);
});
