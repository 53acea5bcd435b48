import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import { Edits, inOrder } from "../../static/js/lab/edits.js";
import { askLatest } from "../../static/js/lab/latest.js";
import { resized, squaresTo } from "../../static/js/lab/mazes/drawing.js";
import { story } from "../../static/js/lab/mazes/story.js";
import { mazeTools } from "../../static/js/lab/mazes/tools.js";
import { valueAt } from "../../static/js/lab/parameters.js";

const blank = () => new Edits({ rows: ["...", "..."], a: [], b: [] }, () => {});

function asking() {
  const [sent, answered, failures] = [[], [], []];
  const ask = askLatest({
    send: (question) => new Promise((resolve, reject) => sent.push({ question, resolve, reject })),
    onAnswer: (question, answer) => answered.push([question, answer]),
    onFailure: (error) => failures.push(error.message),
    pause: async () => {},
  });
  return { ask, sent, answered, failures };
}

test("of rapid questions only the last is sent on, and only its answer is shown", async () => {
  const { ask, sent, answered } = asking();
  for (const question of ["one", "two", "three"]) ask(question);
  assert.equal(sent.length, 1);
  sent[0].resolve(1);
  await settled();
  sent[1].resolve(3);
  await settled();
  assert.deepEqual(answered, [["three", 3]]);
  assert.equal(sent.length, 2);
});

test("a withdrawn question gets no answer", async () => {
  const { ask, sent, answered } = asking();
  ask("one");
  ask(null);
  sent[0].resolve(1);
  await settled();
  assert.deepEqual(answered, []);
});

test("a busy solver is asked again quietly, and a failure is reported first", async () => {
  const { ask, sent, answered, failures } = asking();
  ask("one");
  for (const error of [new Error("busy", { cause: 429 }), new Error("offline")]) {
    sent.at(-1).reject(error);
    await settled();
  }
  sent[2].resolve(1);
  await settled();
  assert.deepEqual([failures, answered], [["offline"], [["one", 1]]]);
});

test("the way to any square is made of neighbouring ones, and arrives", () => {
  for (let n = 0; n < 169; n++) {
    const to = [Math.floor(n / 13), n % 13];
    const way = [[6, 6], ...squaresTo([6, 6], to)];
    assert.deepEqual(way.at(-1), to);
    way.slice(1).forEach(([row, column], step) => {
      assert.equal(Math.max(Math.abs(row - way[step][0]), Math.abs(column - way[step][1])), 1);
    });
  }
});

test("a stroke is undone whole, and a new edit ends redoing", () => {
  const edits = blank();
  const { walls } = mazeTools(edits, 9);
  const drag = walls.press([0, 0]);
  drag([0, 1]);
  drag([0, 2]);
  edits.settle();
  walls.press([0, 1])([1, 1]);
  assert.deepEqual(edits.present.rows, ["#.#", "..."]);
  edits.undo();
  edits.undo();
  assert.deepEqual(edits.present, blank().present);
  edits.redo();
  edits.apply(resized(edits.present, 3, 2));
  edits.redo();
  assert.deepEqual(edits.present.rows, ["##", "..", ".."]);
});

test("input waits for an action that is with the server, and otherwise runs at once", async () => {
  const [done, inTurn] = [[], inOrder(() => {})];
  inTurn(() => done.push("first"));
  inTurn(() => settled().then(() => done.push("slow")));
  inTurn(() => done.push("last"));
  assert.deepEqual(done, ["first"]);
  await settled();
  await settled();
  assert.deepEqual(done, ["first", "slow", "last"]);
});

test("a slider rises through round values from bound to bound, or keeps to those listed", () => {
  const along = (parameter) => Array.from({ length: 101 }, (_, n) => valueAt(parameter, n));
  for (const prior of ["uniform", "log-uniform"]) {
    const values = along({ low: 0.005, high: 150, prior, values: [] });
    assert.deepEqual([values[0], values[100]], [0.005, 150]);
    assert.ok(values.slice(1).every((value, n) => value > values[n] && `${value}`.length < 8));
  }
  const whole = along({ default: 2, low: 1, high: 4, prior: "uniform", values: [1, 4] });
  assert.deepEqual([...new Set(whole)], [1, 2, 4]);
});

/** What is said of L1 when H1 is being watched, given each one's posterior after one step. */
function saidOfL1(H1, L1) {
  const model = (p) => ({ p_approach: [[0.5, p]], moves: [[[[0.5], [0.5]]]] });
  const path = (row) => [0, 1].map((column) => [row, column]);
  const view = {
    drawing: { a: path(0), b: path(2) },
    models: { H1: model(H1), L1: model(L1) },
    moves: [[0, 1]],
    descriptions: { L1: ["plans ahead"], H1: ["looks only one step ahead"] },
    ...{ model: "H1", agent: 0, step: 1, steps: 1 },
  };
  return story(view)
    .find((sentence) => sentence.startsWith("L1"))
    ?.split(" (")[0];
}

test("another model disagrees only when it names the opposite goal", () => {
  assert.equal(saidOfL1(0.01, 0.9), "L1 disagrees");
  assert.equal(saidOfL1(0.01, 0.55), "L1 is unsure");
  assert.equal(saidOfL1(0.5, 0.99), "L1 takes a side");
  assert.equal(saidOfL1(0.01, 0.33), undefined);
  assert.equal(saidOfL1(0.99, 0.67), undefined);
  assert.equal(saidOfL1(0.36, 0.34), undefined);
});
