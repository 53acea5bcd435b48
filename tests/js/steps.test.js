import assert from "node:assert/strict";
import { test } from "node:test";
import { stepsLeft, trialCount } from "../../static/js/participation/steps.js";

const PLAIN = {
  procedure: { midway_break: false },
  comprehension: [],
  tries: 2,
  before: [],
  attention: [],
  blocks: [],
  trials: [{}, {}],
  after: [],
};
const [right, wrong] = [{ answers: [1] }, { answers: [0] }];
const left = (changes, answers = {}) =>
  stepsLeft({ ...PLAIN, ...changes }, (path) => answers[path]);
const paths = (...given) => left(...given).map((step) => step.path);

test("a wrong first try is followed by a second, and a wrong second by the end", () => {
  const check = { comprehension: [{ correct: 1 }] };
  const after = (...tries) =>
    paths(check, Object.fromEntries(tries.map((one, n) => [`comprehension/${n + 1}`, one])));
  assert.equal(after(wrong)[0], "comprehension/2");
  assert.deepEqual(after(wrong, wrong), []);
  assert.deepEqual(after(wrong, right), ["preparation", "trials/1", "trials/2"]);
});

test("the earliest unanswered step comes next, with checks before their trial", () => {
  const check = { attention: [{ before: 2, answer: "Yes" }] };
  assert.deepEqual(paths(check, { "trials/1": {} }), ["attention/1", "trials/2"]);
  assert.deepEqual(paths(check, { "trials/2": {}, "attention/1": {} }), ["trials/1"]);
});

test("a page with nothing to answer is not shown again once something later is answered", () => {
  const [read, asked] = [[], [0]].map((questions) => (id) => ({ id, questions }));
  const pages = { before: [read("a"), asked("b")], after: [read("c"), asked("d")] };
  assert.equal(paths(pages)[0], "pages/a");
  assert.equal(paths(pages, { "pages/b": {} })[0], "preparation");
  assert.deepEqual(paths(pages, { "trials/1": {}, "trials/2": {} }), [
    "pages/b",
    "pages/c",
    "pages/d",
  ]);
});

test("a catch trial is counted, and follows its block's page, like any other trial", () => {
  const design = {
    procedure: { midway_break: true },
    blocks: [{ before: 2 }],
    attention: [
      { before: 1, answer: "Yes" },
      { before: 2, answer: "" },
    ],
  };
  assert.deepEqual(
    left(design).map(({ path, count }) => (count ? `${count}: ${path}` : path)),
    [
      "preparation",
      "1: attention/1",
      "1: trials/1",
      "break",
      "blocks/2",
      "2: attention/2",
      "3: trials/2",
    ],
  );
  assert.equal(trialCount({ ...PLAIN, ...design }), 3);
});
