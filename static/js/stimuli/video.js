/** A video. It is played by its own clock, so that sound and picture stay together. */

import { drawPicture, reach, Unplayable } from "./media.js";

/** @import { Playhead } from "./playback.js" */
/** @import { Clip, MediaScene } from "./types.js" */

/** The frame on hand can be ahead of `currentTime`, so a play stops this long before a pause. */
const PAUSE_GUARD_SECONDS = 0.04;
/** Some browsers have no picture at the very end. */
const END_GUARD_SECONDS = 0.001;

/**
 * @param {MediaScene} scene
 * @returns {Promise<Clip>}
 */
export async function openVideo({ url, seconds }) {
  const video = document.createElement("video");
  Object.assign(video, { playsInline: true, preload: "metadata", src: url });
  await reach(video, "loadedmetadata");
  // With a known sound track and an unknown picture format, a browser plays only the sound.
  if (!video.videoWidth) throw new Unplayable();
  await seek(video, 0);
  const aspect = video.videoWidth / video.videoHeight;
  return {
    unit: "second",
    length: seconds,
    aspect,
    video,
    draw: (surface) => drawPicture(surface, video, aspect),
  };
}

/**
 * Stop on the frame that is shown at a time.
 * @param {HTMLVideoElement} video
 * @param {number} seconds
 */
export async function seek(video, seconds) {
  if (video.error) throw new Unplayable();
  video.pause();
  video.currentTime = Math.min(seconds, video.duration - END_GUARD_SECONDS);
  await reach(video, "seeked");
}

/**
 * @param {HTMLVideoElement} video
 * @param {number} from
 * @param {number} to Infinity for the end
 * @param {() => Promise<void>} askToPlay resolves on a click, which lets a browser play sound
 * @returns {Playhead}
 */
export function videoPlayhead(video, from, to, askToPlay) {
  const limit = to - PAUSE_GUARD_SECONDS;

  async function start() {
    // A hidden page draws no frames, so nothing else would stop the sound at a pause.
    document.addEventListener("visibilitychange", () => video.pause(), { once: true });
    try {
      await video.play();
    } catch (error) {
      // An AbortError only says that it was paused again, which `at` then reports.
      const { name } = /** @type {DOMException} */ (error);
      if (name === "NotAllowedError") await askToPlay().then(start);
      else if (name !== "AbortError") throw new Unplayable();
    }
  }

  return {
    rewind: () => seek(video, from),
    start: async () => (from < limit ? start() : undefined),
    at() {
      if (video.error) throw new Unplayable();
      if (video.ended || video.currentTime >= limit) return to;
      return video.paused ? undefined : video.currentTime;
    },
    stop: () => video.pause(),
  };
}
