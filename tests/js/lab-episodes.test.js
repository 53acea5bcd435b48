import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fromEntry, resized, toEntry } from "../../static/js/lab/boxes/drawing.js";
import { describeMove } from "../../static/js/lab/boxes/moves.js";
import { wallsAlong } from "../../static/js/lab/boxes/room.js";

const FILE = "../../models_engine/stimuli/data/helping-and-hindering.json";
const EPISODES = JSON.parse(readFileSync(new URL(FILE, import.meta.url))).stimuli;
const frame = (a, b, box, held = null) => ({ a: [0, a], b: [1, b], boxes: [[1, box]], held });
const ROOM = { rows: 2, columns: 5, walls: [], target: [0, 4], steps_allowed: 4 };
/** It starts with the box held, and ends on a turn in which a waits. */
const IN_TURNS = {
  ...ROOM,
  turns: "alternating",
  frames: [
    frame(0, 1, 2, [1, 2]),
    frame(1, 1, 2, [1, 2]),
    frame(1, 2, 3, [1, 3]),
    frame(1, 2, 3, [1, 3]),
    frame(1, 2, 3),
    frame(1, 2, 3),
  ],
};

test("an episode comes out of the editor as it went in", () => {
  for (const episode of [...EPISODES, IN_TURNS]) {
    assert.deepEqual(toEntry(fromEntry(episode)).frames, episode.frames, episode.id);
  }
});

test("the moves are kept when the agents stop taking turns", () => {
  const { frames } = toEntry({ ...fromEntry(IN_TURNS), turns: "together" });
  assert.deepEqual(frames.slice(1), [frame(1, 2, 3, [1, 3]), frame(1, 2, 3), frame(1, 2, 3)]);
});

test("a smaller room keeps the agents and the target, and no grip on a box that is gone", () => {
  const { start, target } = resized(fromEntry(IN_TURNS), 2, 2);
  assert.deepEqual(start, { a: [0, 0], b: [1, 1], boxes: [], held: null });
  assert.deepEqual(target, [0, 1]);
});

test("a stroke from a corner follows the line that it goes along, and a click the nearest", () => {
  const walls = (...ends) => wallsAlong(ends.slice(0, 2), ends.slice(2)).map(String);
  assert.deepEqual(walls(0.45, 1.48, 2.55, 1.7), ["1,1,1,2", "2,1,2,2"]);
  assert.deepEqual(walls(0.45, 2.52, 0.3, 0.45), ["0,2,1,2", "0,1,1,1"]);
  assert.deepEqual(walls(1.1, 2.6, 1.2, 2.6), ["1,2,1,3"]);
  assert.deepEqual(walls(0.6, 2.1, 0.6, 2.1), ["0,2,1,2"]);
});

test("a move is described by what it does with the box", () => {
  const [left, right, stay] = [-1, 1, 0].map((column) => [0, column]);
  assert.equal(describeMove({ way: right, carries: true, grip: right }, right), "pushes right");
  assert.equal(describeMove({ way: left, carries: true }, right), "pulls left, lets go");
  assert.equal(describeMove({ way: left, grip: left }, null), "goes left, takes hold");
  assert.equal(describeMove({ way: stay, grip: left }, left), "waits");
});
