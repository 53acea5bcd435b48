/**
 * A drawn stimulus as an MP4. Each frame is drawn for its own time and encoded as H.264, so the
 * timing is exact however long that takes. The server then puts the frames in their container.
 */

import { steadyPlayhead } from "../stimuli/playback.js";
import { createPlayer } from "../stimuli/player.js";
import { element } from "../web/dom.js";
import { send } from "../web/http.js";
import { videoFrame } from "./frames.js";
import { fitCanvas, whitePaper } from "./stills.js";

/** @import { Scene } from "../stimuli/types.js" */
/** @import { Shown, Work } from "./types.js" */

/** experiment_app/downloads/videos.py has the same rate. */
const [FPS, WIDTH, HEIGHT] = [60, 1920, 1080];
/** The Baseline profile, which every player opens and which never reorders frames, at level 4.2. */
const CODEC = "avc1.42e02a";
const [BITS_A_SECOND, MOST_BITS] = [6e6, 8 * 100e6];
const LONGEST_MINUTES = 20;
const [KEY_FRAME_SPACING, MOST_QUEUED] = [2 * FPS, 4];

/**
 * @param {Scene} scene
 * @param {Shown} shown
 * @param {string} address of the server's part
 * @param {Work} work
 * @returns {Promise<Blob>}
 */
export async function makeVideo(scene, shown, address, { signal, report }) {
  const canvas = element("canvas");
  const player = createPlayer(canvas, scene, shown);
  const { aspect, length, unit } = await player.opened;
  const { step_ms, lead_in_ms } = shown.timing;
  const unitMs = unit === "step" ? step_ms : 1000;
  const playhead = steadyPlayhead(0, unitMs);
  // The last frame shows the very end.
  const frames = Math.ceil(((lead_in_ms + length * unitMs) * FPS) / 1000 - 1e-6) + 1;
  if (frames > LONGEST_MINUTES * 60 * FPS) {
    throw new Error(`A video can last ${LONGEST_MINUTES} minutes. Cut a shorter clip.`);
  }
  fitCanvas(canvas, aspect, WIDTH, HEIGHT, 8);

  const encoder = await openEncoder(canvas, frames);
  const paper = whitePaper(canvas.width, canvas.height);
  try {
    for (let n = 0; n < frames; n++) {
      signal.throwIfAborted();
      report(`Frame ${n + 1} of ${frames}…`, n / frames);
      await player.show(playhead.at((n * 1000) / FPS - lead_in_ms) ?? 0);
      paper.fillRect(0, 0, canvas.width, canvas.height);
      paper.drawImage(canvas, 0, 0);
      await encoder.add(paper, n);
    }
    const form = new FormData();
    form.set("video", await encoder.finish());
    form.set("frames", String(frames));
    report("Making the file…");
    const reply = await send(address, { method: "POST", body: form, signal });
    if (reply.redirected) throw new Error("You are signed out. Reload the page.");
    return await reply.blob();
  } finally {
    encoder.close();
  }
}

/**
 * @param {{width: number, height: number}} size
 * @param {number} frames
 */
async function openEncoder({ width, height }, frames) {
  if (!isSecureContext) {
    throw new Error("Browsers make videos only on HTTPS or localhost. Open the site there.");
  }
  /** @type {VideoEncoderConfig} */
  const config = {
    ...{ codec: CODEC, width, height, framerate: FPS, avc: { format: "annexb" } },
    bitrate: Math.round(Math.min(BITS_A_SECOND, (MOST_BITS * FPS) / frames)),
  };
  if (!(await window.VideoEncoder?.isConfigSupported(config))?.supported) {
    throw new Error("This browser cannot encode H.264 video. Try a recent Chrome or Edge.");
  }
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const chunks = [];
  let [wake, fault] = [() => {}, ""];
  const encoder = new VideoEncoder({
    output(chunk) {
      chunks.push(new Uint8Array(chunk.byteLength));
      chunk.copyTo(chunks[chunks.length - 1]);
    },
    error({ message }) {
      fault = `The browser’s video encoder failed: ${message}`;
      wake();
    },
  });
  encoder.addEventListener("dequeue", () => wake());
  encoder.configure(config);

  return {
    /**
     * @param {CanvasRenderingContext2D} picture
     * @param {number} n the frame's number
     */
    async add(picture, n) {
      while (!fault && encoder.encodeQueueSize >= MOST_QUEUED) {
        await new Promise((resolve) => {
          wake = () => resolve(undefined);
        });
      }
      if (fault) throw new Error(fault);
      const frame = videoFrame(picture, (n * 1e6) / FPS);
      encoder.encode(frame, { keyFrame: n % KEY_FRAME_SPACING === 0 });
      frame.close();
    },
    async finish() {
      await encoder.flush();
      return new Blob(chunks);
    },
    close: () => encoder.state !== "closed" && encoder.close(),
  };
}
