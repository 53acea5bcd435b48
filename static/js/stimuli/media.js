/** What videos and images share. Both go onto the canvas, which offers no controls and no menu. */

import { fit } from "./surface.js";

/** @import { Surface } from "./types.js" */

/** This browser cannot decode a video or an image. */
export class Unplayable extends Error {}

/**
 * Wait for an element's event.
 * @param {HTMLImageElement | HTMLVideoElement} source
 * @param {string} name
 * @returns {Promise<void>}
 * @throws {Unplayable}
 */
export function reach(source, name) {
  const over = new AbortController();
  const { signal } = over;
  /** @type {Promise<void>} */
  const reached = new Promise((resolve, reject) => {
    source.addEventListener(name, () => resolve(), { signal });
    source.addEventListener("error", () => reject(new Unplayable()), { signal });
  });
  return reached.finally(() => over.abort());
}

/**
 * @param {Surface} surface
 * @param {CanvasImageSource} source
 * @param {number} aspect
 */
export function drawPicture(surface, source, aspect) {
  const { left, top, width, height } = fit(surface, aspect);
  surface.context.drawImage(source, left, top, width, height);
}
