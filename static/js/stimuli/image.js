/** A still image. */

import { drawPicture, reach } from "./media.js";

/** @import { Clip, MediaScene } from "./types.js" */

/**
 * @param {MediaScene} scene
 * @returns {Promise<Clip>}
 */
export async function openImage({ url }) {
  const image = Object.assign(new Image(), { src: url });
  await reach(image, "load");
  const aspect = image.naturalWidth / image.naturalHeight;
  return {
    unit: "second",
    length: 0,
    aspect,
    draw(surface) {
      surface.context.imageSmoothingQuality = "high";
      drawPicture(surface, image, aspect);
    },
  };
}
