/** Playing a clip by elapsed time, so that it lasts as long at any refresh rate. */

/**
 * @typedef {object} Clock
 * @property {() => Promise<number>} frame resolves at the next frame, with its time in ms
 * @property {() => boolean} isHidden
 * @property {() => number} timesHidden how often the page has been hidden so far
 *
 * @typedef {object} Playhead What moves through a clip.
 * @property {(ms: number) => number | undefined} at the clip's time, so long after the start;
 *   undefined if it has stopped or stuck, and must start again
 * @property {() => Promise<void>} [rewind]
 * @property {() => Promise<void>} [start]
 * @property {() => void} [stop]
 *
 * @typedef {{from: number, to: number, lead_in_ms: number}} Stretch
 * @typedef {{shown_ms: number, frames: number, longest_gap_ms: number, interruptions: number}} Play
 */

/** @type {Clock} For pages on which it does not matter whether every frame was seen. */
export const UNMONITORED_CLOCK = {
  frame: () => new Promise(requestAnimationFrame),
  isHidden: () => false,
  timesHidden: () => 0,
};

/**
 * @param {number} from
 * @param {number} unitMs how long a step or a second takes
 * @returns {Playhead}
 */
export const steadyPlayhead = (from, unitMs) => ({ at: (ms) => from + ms / unitMs });

/**
 * Play a stretch once in full view: if the page is hidden meanwhile, start it again.
 * @param {Stretch} stretch
 * @param {Playhead} playhead
 * @param {(time: number) => void} draw
 * @param {Clock} clock
 * @param {() => boolean} [abandoned] asked at each frame; true ends the play early
 * @returns {Promise<Play | undefined>} how the uninterrupted play went; nothing if abandoned
 */
export async function play(stretch, playhead, draw, clock, abandoned = () => false) {
  for (let interruptions = 0; !abandoned(); interruptions++) {
    await playhead.rewind?.();
    const played = await attempt(stretch, playhead, draw, clock, abandoned);
    if (played) return { ...played, interruptions };
    if (!abandoned()) playhead.stop?.();
  }
}

/**
 * A gap is a time for which the picture should have moved and did not, whether the browser drew
 * no frame or a video had no new one.
 * @param {Stretch} stretch
 * @param {Playhead} playhead
 * @param {(time: number) => void} draw it is not given the stretch's end
 * @param {Clock} clock
 * @param {() => boolean} abandoned
 */
async function attempt({ from, to, lead_in_ms }, playhead, draw, clock, abandoned) {
  let now = await clock.frame();
  while (clock.isHidden() && !abandoned()) now = await clock.frame();
  const timesHidden = clock.timesHidden();
  let [start, movedAt, shown] = [now, now, from];
  let [frames, longestGap, started] = [0, 0, false];

  for (; clock.timesHidden() === timesHidden && !abandoned(); now = await clock.frame()) {
    const ms = now - start - lead_in_ms;
    if (ms >= 0 && !started && playhead.start) {
      // The wait for a click is neither shown nor frozen time.
      await playhead.start();
      started = true;
      movedAt = await clock.frame();
      start += movedAt - now;
      continue;
    }
    const time = ms < 0 ? from : playhead.at(ms);
    if (time === undefined) return;
    frames++;
    longestGap = Math.max(longestGap, now - movedAt);
    if (ms >= 0 && time >= to) {
      return { shown_ms: Math.round(now - start), frames, longest_gap_ms: Math.round(longestGap) };
    }
    // A video that is slow to start only makes the lead-in longer.
    if (time === from || time !== shown) movedAt = now;
    shown = time;
    draw(time);
  }
}
