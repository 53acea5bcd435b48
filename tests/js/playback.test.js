import assert from "node:assert/strict";
import { test } from "node:test";
import { positionAt } from "../../static/js/maze/draw.js";
import { play } from "../../static/js/maze/playback.js";

const TIMING = { step_ms: 450, lead_in_ms: 700 };

function screen(hertz, { hiddenFrom = Infinity, hiddenUntil = Infinity } = {}) {
  let now = 0;
  return {
    now: () => now,
    frame: async () => {
      now += 1000 / hertz;
      return now;
    },
    isHidden: () => now >= hiddenFrom && now < hiddenUntil,
    timesHidden: () => (now >= hiddenFrom ? 1 : 0),
  };
}

for (const hertz of [30, 60, 144, 240]) {
  test(`a clip lasts its duration, within a frame, at ${hertz} Hz`, async () => {
    const drawn = [];
    const shown = await play(4, TIMING, (steps) => drawn.push(steps), screen(hertz));
    assert.ok(shown.shown_ms >= 2500 && shown.shown_ms <= 2500 + Math.ceil(1000 / hertz));
    assert.equal(shown.frames, drawn.length);
    assert.deepEqual([drawn[0], drawn.at(-1)], [0, 4]);
  });
}

test("a hidden page starts the clip again, and the interruption is counted", async () => {
  const clock = screen(60, { hiddenFrom: 2000, hiddenUntil: 9000 });
  const shown = await play(4, TIMING, () => {}, clock);
  assert.equal(shown.interruptions, 1);
  assert.ok(clock.now() >= 9000 + 2500);
  assert.equal(shown.longest_gap_ms, 17);
});

test("an agent moves evenly between squares and stops at the last", () => {
  const path = [
    [0, 0],
    [1, 2],
  ];
  assert.deepEqual(positionAt(path, 0.25), [0.25, 0.5]);
  assert.deepEqual(positionAt(path, 7), [1, 2]);
});
