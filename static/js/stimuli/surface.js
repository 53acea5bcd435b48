/** Getting a canvas ready to draw on. */

/** @import { Surface } from "./types.js" */

export const INK = "#1d2433";
/** Off the page, lines are as thick as they would be on a canvas of this size in CSS pixels. */
const USUAL_SIDE = 500;

/**
 * Clear a canvas. One that is laid out on the page gets a pixel for each of the device's; any
 * other keeps its own size.
 * @param {HTMLCanvasElement} canvas
 * @returns {Surface}
 */
export function surfaceOf(canvas) {
  let { width, height } = canvas;
  let pixel = Math.max(1, Math.min(width, height) / USUAL_SIDE);
  if (canvas.clientWidth) {
    pixel = devicePixelRatio;
    width = Math.round(canvas.clientWidth * pixel);
    height = Math.round(canvas.clientHeight * pixel);
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.clearRect(0, 0, width, height);
  return { context, width, height, pixel };
}

/**
 * The largest rectangle of a given shape, in the middle of a surface.
 * @param {Surface} surface
 * @param {number} aspect its width over its height
 * @param {number} [margin]
 */
export function fit(surface, aspect, margin = 0) {
  const room = Math.min(surface.width - 2 * margin, (surface.height - 2 * margin) * aspect);
  const [width, height] = [room, room / aspect].map((side) => Math.max(1, Math.round(side)));
  const left = Math.floor((surface.width - width) / 2);
  return { left, top: Math.floor((surface.height - height) / 2), width, height };
}

/** @param {Surface} surface */
export const borderOf = (surface) => Math.round(2 * surface.pixel);

/**
 * A white floor inside a dark border.
 * @param {Surface} surface
 * @param {{left: number, top: number, width: number, height: number}} floor
 */
export function drawFloor(surface, { left, top, width, height }) {
  const [{ context }, border] = [surface, borderOf(surface)];
  context.fillStyle = INK;
  context.fillRect(left - border, top - border, width + 2 * border, height + 2 * border);
  context.fillStyle = "#fff";
  context.fillRect(left, top, width, height);
}
