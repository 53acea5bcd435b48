/** A clip on a canvas: it can be played, and is redrawn when the canvas changes size. */

import { drawClip } from "./draw.js";
import { play, playDuration } from "./playback.js";

/** @import { Clip } from "./draw.js" */
/** @import { Clock, Play, Timing } from "./playback.js" */

/** @type {Clock} For pages on which it does not matter whether every frame was seen. */
export const UNMONITORED_CLOCK = {
  frame: () => new Promise(requestAnimationFrame),
  isHidden: () => false,
  timesHidden: () => 0,
};
const DEFAULT_TIMING = { step_ms: 400, lead_in_ms: 300 };

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Clip} clip
 * @param {Timing} [timing]
 * @param {Clock} [clock]
 * @returns {{play: () => Promise<Play>, show: (steps: number) => void, steps: number,
 *   duration: number}} `duration` is that of a full play, in ms
 */
export function createPlayer(canvas, clip, timing = DEFAULT_TIMING, clock = UNMONITORED_CLOCK) {
  const steps = clip.red.length - 1;
  let [shown, plays] = [0, 0];
  /** @param {number} at */
  function show(at) {
    shown = at;
    drawClip(canvas, clip, at);
  }
  new ResizeObserver(() => show(shown)).observe(canvas);
  return {
    steps,
    duration: playDuration(steps, timing),
    show,
    play() {
      const mine = ++plays;
      return play(steps, timing, show, clock, () => mine !== plays || !canvas.isConnected);
    },
  };
}
