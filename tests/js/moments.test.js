import assert from "node:assert/strict";
import { test } from "node:test";
import { clock, momentAt } from "../../static/js/recordings/moments.js";

// Object 0 is missed once. Object 1 arrives late, and is then away for two samples.
const stretch = {
  times: [0, 1, 2, 3, 4, 5],
  tracks: [
    { object: 0, first: 0, xy: [0, 0, 10, 0, -1, -1, 30, 0, 40, 0, 50, 0] },
    { object: 1, first: 1, xy: [5, 5, 5, 5, -1, -1, -1, -1, 9, 9] },
  ],
  relations: [[0, 1, 1, 0, 5, 0.9]],
};
const at = (time) => momentAt(stretch, time, 2);

test("positions lie between samples, also across a short dropout", () => {
  assert.deepEqual(at(0.5).trails.get(0)[0], [5, 0]);
  assert.deepEqual(at(2.5).trails.get(0)[0], [25, 0]);
  assert.deepEqual(at(5).trails.get(0)[0], [50, 0]);
});

test("an object that is away has no position and no arrow", () => {
  const shown = [0.5, 1.5, 3.5].map((time) => [at(time).trails.has(1), at(time).actions.length]);
  assert.deepEqual(shown, [
    [false, 0],
    [true, 1],
    [false, 0],
  ]);
});

test("a pursuit takes the place of its approach while it lasts", () => {
  const following = { ...stretch, pursuits: [[0, 1, "follow", 1.4, 2]] };
  const kinds = (time) => momentAt(following, time, 2).actions.map(({ kind }) => kind);
  assert.deepEqual([kinds(1.2), kinds(1.5)], [["approach"], ["follow"]]);
});

test("the clock carries over", () => {
  assert.deepEqual([0, 59.97, 3725.2].map(clock), ["0:00.0", "1:00.0", "1:02:05.2"]);
});
