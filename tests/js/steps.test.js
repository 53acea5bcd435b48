import assert from "node:assert/strict";
import { test } from "node:test";
import { nextStep } from "../../static/js/participation/steps.js";

const script = {
  questions: [{ correct: 1 }],
  tries: 2,
  attention: [{ before: 2 }],
  trials: [{}, {}],
};
const [right, wrong] = [{ answers: [1] }, { answers: [0] }];
const after = (answers) => nextStep(script, (path) => answers[path]);

test("a wrong first try is followed by a second, and a wrong second by the end", () => {
  assert.equal(after({ "comprehension/1": wrong }).path, "comprehension/2");
  assert.equal(after({ "comprehension/1": wrong, "comprehension/2": wrong }).kind, "end");
  assert.equal(after({ "comprehension/1": wrong, "comprehension/2": right }).path, "trials/1");
});

test("the earliest unanswered step comes next, with checks before their trial", () => {
  const passed = { "comprehension/1": right };
  assert.equal(after({ ...passed, "trials/1": {} }).path, "attention/1");
  assert.equal(after({ ...passed, "trials/2": {}, "attention/1": {} }).path, "trials/1");
});
