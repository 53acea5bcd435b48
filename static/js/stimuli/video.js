/** A video. It is played by its own clock, so that sound and picture stay together. */

import { drawPicture, reach, Unplayable } from "./media.js";
import { surfaceOf } from "./surface.js";

/** @import { Playhead } from "./playback.js" */
/** @import { Clip, MediaScene } from "./types.js" */

/** The frame on hand can be ahead of `currentTime`, so a play stops this long before a pause. */
const PAUSE_GUARD_SECONDS = 0.04;
/** On a busy machine it can be further ahead, so this near a pause its own time is checked. */
const NEAR_PAUSE_SECONDS = 0.5;
/** Some browsers have no picture at the very end. */
const END_GUARD_SECONDS = 0.001;

// Decoders do get stuck, WebKit's most often: in a seek, in mid-play, or on the last frame.
const SEEK_PATIENCE_MS = [3000, 6000, 12_000];
const PICTURE_PATIENCE_MS = [20, 50, 100, 300, 600];
const [STALL_MS, MOST_STALLS] = [5000, 2];
const LAST_FRAME_SECONDS = 0.25;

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
  await firstPicture(video);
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
 * On a busy machine, Chromium can end its first seek before there is a picture to draw.
 * @param {HTMLVideoElement} video
 */
async function firstPicture(video) {
  for (const wait of PICTURE_PATIENCE_MS) {
    const picture = await createImageBitmap(video, 0, 0, 1, 1).catch(() => null);
    if (picture) return picture.close();
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/**
 * Stop on the frame that is shown at a time.
 * @param {HTMLVideoElement} video
 * @param {number} seconds
 * @throws {Unplayable}
 */
export async function seek(video, seconds) {
  for (const patience of SEEK_PATIENCE_MS) {
    if (video.error) break;
    if (!video.readyState) await reach(video, "loadedmetadata");
    video.pause();
    video.currentTime = Math.min(seconds, video.duration - END_GUARD_SECONDS);
    const late = new Promise((resolve) => setTimeout(resolve, patience));
    await Promise.race([reach(video, "seeked"), late]);
    if (!video.seeking) return;
    video.load();
  }
  throw new Unplayable();
}

/**
 * Draw a playing video, but keep the last picture if the new one belongs after a pause. That is
 * checked after drawing, because the decoder can move on at any moment.
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLVideoElement} video
 * @param {number} pause
 * @param {() => void} draw
 */
export function drawUpToPause(canvas, video, pause, draw) {
  if (video.currentTime < pause - NEAR_PAUSE_SECONDS || !globalThis.VideoFrame) return draw();
  const last = new OffscreenCanvas(canvas.width, canvas.height);
  last.getContext("2d")?.drawImage(canvas, 0, 0);
  draw();
  if (frameSeconds(video) > pause) surfaceOf(canvas).context.drawImage(last, 0, 0);
}

/**
 * The time of the frame on hand.
 * @param {HTMLVideoElement} video
 */
function frameSeconds(video) {
  try {
    const frame = new VideoFrame(video);
    const { timestamp } = frame;
    frame.close();
    return timestamp / 1e6;
  } catch {
    return video.currentTime; // the browser has no frame to give
  }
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
  let [last, stalls] = [{ time: NaN, ms: 0 }, 0];

  async function start() {
    last = { time: NaN, ms: 0 };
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
    at(ms) {
      const time = video.currentTime;
      if (time !== last.time) last = { time, ms };
      const [stillMs, left] = [ms - last.ms, video.duration - time];
      const isOver = video.ended || (left < LAST_FRAME_SECONDS && stillMs > 1000 * left);
      if (video.error || (stillMs > STALL_MS && ++stalls > MOST_STALLS)) throw new Unplayable();
      if (isOver || time >= limit) return to;
      return video.paused || stillMs > STALL_MS ? undefined : time;
    },
    stop: () => video.pause(),
  };
}
