/** A scene of any kind on a canvas of any size. Every page draws its stimuli through this. */

import { openScene } from "./kinds.js";
import { play, steadyPlayhead, UNMONITORED_CLOCK } from "./playback.js";
import { surfaceOf } from "./surface.js";
import { drawUpToPause, seek, videoPlayhead } from "./video.js";

/** @import { Clock, Play } from "./playback.js" */
/** @import { Clip, Scene } from "./types.js" */

/**
 * @typedef {object} Settings
 * @property {{step_ms: number, lead_in_ms: number}} [timing]
 * @property {Clock} [clock]
 * @property {Record<string, string>} [labels] a study's wording, for words that are drawn
 * @property {() => Promise<void>} [askToPlay] resolves on a click, which lets a browser play
 *   sound. Without it, a video that the browser holds back is muted.
 *
 * @typedef {ReturnType<typeof createPlayer>} Player
 */

const DEFAULT_TIMING = { step_ms: 400, lead_in_ms: 300 };
/** After a pause the scene is known, and the eyes need only return to it. */
const LONGEST_RESUMING_MS = 500;

/**
 * Times are in the scene's own unit, steps or seconds. Each method rejects with `Unplayable` if
 * the browser cannot decode the scene's file.
 * @param {HTMLCanvasElement} canvas on the page it follows its CSS size; elsewhere it keeps its own
 * @param {Scene} scene
 * @param {Settings} [settings]
 */
export function createPlayer(canvas, scene, settings = {}) {
  const { timing = DEFAULT_TIMING, clock = UNMONITORED_CLOCK, labels } = settings;
  const opened = openScene(scene);
  let [turns, redraw] = [0, () => {}];
  new ResizeObserver(() => redraw()).observe(canvas);

  /**
   * @param {Clip} clip
   * @param {number} time
   */
  function draw(clip, time, trails = false) {
    const within = Math.min(Math.max(time, 0), clip.length);
    redraw = () => clip.draw(surfaceOf(canvas), within, { trails, labels });
    redraw();
  }

  /**
   * Stop, and draw one moment.
   * @param {number} time Infinity for the end
   * @param {boolean} [trails] see `Style`
   */
  async function show(time, trails) {
    const [turn, clip] = [++turns, await opened];
    if (clip.video) await seek(clip.video, time);
    if (turn === turns) draw(clip, time, trails);
  }

  return {
    /** Gives the clip's unit, length and shape. */
    opened,
    show,

    /** Draw the still that says most about the scene. */
    poster: async () => show((await opened).video ? 0 : Infinity, true),

    /**
     * Play a stretch, by default the whole, in place of any play that is under way.
     * @param {{from?: number, to?: number}} [stretch]
     * @returns {Promise<Play | undefined>} nothing if it was replaced, or the canvas left the page
     */
    async play({ from = 0, to = Infinity } = {}) {
      const [turn, clip] = [++turns, await opened];
      const { video, length } = clip;
      const abandoned = () => turn !== turns || !canvas.isConnected;
      const mute = async () => void Object.assign(video ?? {}, { muted: true });
      const playhead = video
        ? videoPlayhead(video, from, to, settings.askToPlay ?? mute)
        : steadyPlayhead(from, clip.unit === "step" ? timing.step_ms : 1000);
      const lead = from ? Math.min(timing.lead_in_ms, LONGEST_RESUMING_MS) : timing.lead_in_ms;
      const stretch = { from, to: video ? to : Math.min(to, length), lead_in_ms: length && lead };
      /** @param {number} time */
      const drawFrame = (time) =>
        video ? drawUpToPause(canvas, video, to, () => draw(clip, time)) : draw(clip, time);
      const played = await play(stretch, playhead, drawFrame, clock, abandoned);
      if (turn !== turns) return undefined;
      playhead.stop?.();
      if (played && to < length) await show(to);
      else if (played) draw(clip, length);
      return played;
    },

    /** Give back the decoder and memory that a video holds. The last picture stays. */
    async close() {
      [turns, redraw] = [turns + 1, () => {}];
      const video = (await opened.catch(() => undefined))?.video;
      video?.removeAttribute("src");
      video?.load();
    },
  };
}
