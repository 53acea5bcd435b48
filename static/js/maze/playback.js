/** Playing a clip by elapsed time, so that it lasts as long at any refresh rate. */

/**
 * @typedef {object} Clock
 * @property {() => Promise<number>} frame resolves at the next frame, with its time in ms
 * @property {() => boolean} isHidden
 * @property {() => number} timesHidden how often the page has been hidden so far
 *
 * @typedef {{step_ms: number, lead_in_ms: number}} Timing
 * @typedef {{shown_ms: number, frames: number, longest_gap_ms: number, interruptions: number}} Play
 */

/**
 * @param {number} steps
 * @param {Timing} timing
 * @returns {number} in ms
 */
export const playDuration = (steps, timing) => timing.lead_in_ms + steps * timing.step_ms;

/**
 * Play once from start to end in full view: if the page is hidden meanwhile, start again.
 * @param {number} steps
 * @param {Timing} timing
 * @param {(steps: number) => void} draw
 * @param {Clock} clock
 * @param {() => boolean} [abandoned] asked at each frame; true ends the play early
 * @returns {Promise<Play>} how the last, uninterrupted play went
 */
export async function play(steps, timing, draw, clock, abandoned = () => false) {
  const duration = playDuration(steps, timing);
  for (let interruptions = 0; ; interruptions++) {
    let start = await clock.frame();
    while (clock.isHidden()) start = await clock.frame();
    const timesHidden = clock.timesHidden();
    let [now, frames, longestGap] = [start, 1, 0];
    while (clock.timesHidden() === timesHidden) {
      const over = abandoned();
      const moved = (now - start - timing.lead_in_ms) / timing.step_ms;
      if (!over) draw(Math.min(Math.max(moved, 0), steps));
      if (over || now - start >= duration) {
        const [shown, gap] = [Math.round(now - start), Math.round(longestGap)];
        return { shown_ms: shown, frames, longest_gap_ms: gap, interruptions };
      }
      const next = await clock.frame();
      [now, frames, longestGap] = [next, frames + 1, Math.max(longestGap, next - now)];
    }
  }
}
