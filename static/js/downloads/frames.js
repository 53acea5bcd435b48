/** A canvas as a frame of ordinary HD video. */

/** @type {VideoColorSpaceInit} */
const BT_709 = { primaries: "bt709", transfer: "bt709", matrix: "bt709", fullRange: false };

/**
 * Left to convert the colours itself, a browser may choose full-range video. A player that
 * overlooks that turns pale grey, and so a maze's grid, into white.
 * @param {CanvasRenderingContext2D} context its canvas has an even width and height
 * @param {number} timestamp in microseconds
 */
export function videoFrame(context, timestamp) {
  const { width, height } = context.canvas;
  const [rgba, area] = [context.getImageData(0, 0, width, height).data, width * height];
  const planes = new Uint8ClampedArray(1.5 * area);
  for (let n = 0, at = 0; n < area; n++, at += 4) {
    planes[n] = 16 + 0.1826 * rgba[at] + 0.6142 * rgba[at + 1] + 0.062 * rgba[at + 2];
  }
  // Each two by two pixels share a colour.
  const below = 4 * width;
  const mean = (/** @type {number} */ at) =>
    (rgba[at] + rgba[at + 4] + rgba[at + below] + rgba[at + below + 4]) / 4;
  for (let y = 0, n = area; y < height; y += 2) {
    for (let at = y * below; at < (y + 1) * below; at += 8, n++) {
      const red = mean(at);
      const green = mean(at + 1);
      const blue = mean(at + 2);
      planes[n] = 128 - 0.1006 * red - 0.3386 * green + 0.4392 * blue;
      planes[n + area / 4] = 128 + 0.4392 * red - 0.3989 * green - 0.0403 * blue;
    }
  }
  const size = { codedWidth: width, codedHeight: height };
  return new VideoFrame(planes, { format: "I420", ...size, timestamp, colorSpace: BT_709 });
}
