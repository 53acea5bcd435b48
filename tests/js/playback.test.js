import assert from "node:assert/strict";
import { test } from "node:test";
import { positionAt } from "../../static/js/stimuli/grid.js";
import { Unplayable } from "../../static/js/stimuli/media.js";
import { play, steadyPlayhead } from "../../static/js/stimuli/playback.js";
import { pointAt } from "../../static/js/stimuli/tracks.js";
import { videoPlayhead } from "../../static/js/stimuli/video.js";

const FOUR_STEPS = { from: 0, to: 4, lead_in_ms: 700 };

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
    const draw = (steps) => drawn.push(steps);
    const shown = await play(FOUR_STEPS, steadyPlayhead(0, 450), draw, screen(hertz));
    assert.ok(shown.shown_ms >= 2500 && shown.shown_ms <= 2500 + Math.ceil(1000 / hertz));
    assert.equal(shown.frames, drawn.length + 1); // the player draws the last
    assert.ok(drawn[0] === 0 && drawn.at(-1) > 3.9 && drawn.at(-1) < 4);
  });
}

test("a hidden page starts the stretch again, and the interruption is counted", async () => {
  const [clock, drawn] = [screen(60, { hiddenFrom: 2000, hiddenUntil: 9000 }), []];
  const stretch = { ...FOUR_STEPS, from: 3, to: 7 };
  const shown = await play(stretch, steadyPlayhead(3, 450), (at) => drawn.push(at), clock);
  assert.deepEqual([shown.interruptions, shown.longest_gap_ms], [1, 17]);
  assert.ok(clock.now() >= 9000 + 2500);
  assert.ok(drawn.every((at) => at >= 3 && at < 7));
});

globalThis.document = new EventTarget();

/** How a video of two seconds plays, if in each try it stands still at one time for a while. */
function playStalling(atSeconds, ...forMs) {
  const clock = screen(100);
  let [startedAt, stallMs] = [0, 0];
  const video = {
    duration: 2,
    async play() {
      [startedAt, stallMs] = [clock.now(), forMs.shift()];
    },
    pause() {},
    get currentTime() {
      const ms = clock.now() - startedAt;
      return Math.max(Math.min(ms / 1000, atSeconds), (ms - stallMs) / 1000);
    },
    get ended() {
      return this.currentTime >= 2;
    },
  };
  const playhead = { ...videoPlayhead(video, 0, Infinity), rewind: undefined };
  return play({ from: 0, to: Infinity, lead_in_ms: 0 }, playhead, () => {}, clock);
}

test("a video that stalls has a gap although frames are drawn, and a slow start has none", async () => {
  const gap = (await playStalling(1, 400)).longest_gap_ms;
  assert.ok(gap >= 400 && gap <= 420);
  assert.equal((await playStalling(0, 400)).longest_gap_ms, 10);
});

test("a video that sticks is started again, and given up the third time", async () => {
  for (const at of [0, 1]) {
    assert.equal((await playStalling(at, Infinity, Infinity, 0)).interruptions, 2);
    await assert.rejects(playStalling(at, Infinity, Infinity, Infinity), Unplayable);
  }
});

test("a video that sticks on its last frame has ended", async () => {
  const { interruptions, longest_gap_ms } = await playStalling(1.9, Infinity);
  assert.ok(interruptions === 0 && longest_gap_ms < 150);
});

test("an agent moves evenly between squares and stops at the last", () => {
  const path = [
    [0, 0],
    [1, 2],
  ];
  assert.deepEqual(positionAt(path, 0.25), [0.25, 0.5]);
  assert.deepEqual(positionAt(path, 7), [1, 2]);
});

test("a tracked agent is not drawn in a gap, and does not glide across it", () => {
  const path = [[0, 0], [2, 2], null, [9, 9]];
  const seen = [0.5, 1.5, 2, 2.5, 3].map((frame) => pointAt(path, frame));
  assert.deepEqual(seen, [[1, 1], [2, 2], null, null, [9, 9]]);
});
