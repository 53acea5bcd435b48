/** Pictures at a fixed printed size, whatever the window and the screen. */

import { element } from "../web/dom.js";

export const [COLUMN_MM, PAGE_HEIGHT_MM] = [90, 240];
const [DOTS_PER_INCH, MM_PER_INCH] = [300, 25.4];

/** A whole PNG chunk, with its checksum: 11,811 pixels a metre each way, which is 300 an inch. */
const RESOLUTION = Uint8Array.from(
  "00 00 00 09 70 48 59 73 00 00 2e 23 00 00 2e 23 01 78 a5 3f 76".split(" "),
  (byte) => Number.parseInt(byte, 16),
);
const [SIGNATURE_BYTES, CHUNK_OVERHEAD] = [8, 12];

/** @param {number} mm */
export const dots = (mm) => Math.round((mm / MM_PER_INCH) * DOTS_PER_INCH);

/**
 * A canvas of a given shape, as large as fits in a box. It is never put on the page, so a player
 * leaves its size alone.
 * @param {HTMLCanvasElement} canvas
 * @param {number} aspect its width over its height
 * @param {number} width
 * @param {number} height
 * @param {number} [multiple] of pixels, on each side
 */
export function fitCanvas(canvas, aspect, width, height, multiple = 1) {
  const across = Math.min(width, height * aspect);
  const rounded = (/** @type {number} */ side) => multiple * Math.ceil(side / multiple - 1e-6);
  Object.assign(canvas, { width: rounded(across), height: rounded(across / aspect) });
}

/**
 * @param {number} width
 * @param {number} height
 * @param {HTMLCanvasElement} [canvas] one to use again
 */
export function whitePaper(width, height, canvas = element("canvas")) {
  Object.assign(canvas, { width, height });
  const options = { willReadFrequently: true };
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", options));
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  return context;
}

/**
 * A PNG that states its resolution, so that a word processor places it at its printed size.
 * @param {HTMLCanvasElement} canvas
 * @returns {Promise<Blob>}
 */
export async function printablePng(canvas) {
  /** @type {Blob | null} */
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The picture is too large for this browser.");
  const bytes = await png.arrayBuffer();
  const chunks = [];
  for (let at = SIGNATURE_BYTES, end; at < bytes.byteLength; at = end) {
    end = at + CHUNK_OVERHEAD + new DataView(bytes).getUint32(at);
    const type = new TextDecoder().decode(bytes.slice(at + 4, at + 8));
    if (type !== "pHYs") chunks.push(bytes.slice(at, end));
    if (type === "IHDR") chunks.push(RESOLUTION);
  }
  return new Blob([bytes.slice(0, SIGNATURE_BYTES), ...chunks], { type: png.type });
}
