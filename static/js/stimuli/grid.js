/** What the grid worlds share: squares, and moving between them. */

import { borderOf, drawFloor } from "./surface.js";

/** @import { Point, Square, Surface } from "./types.js" */
/** @typedef {{size: number, left: number, top: number}} Layout a square's side, and the corner */

/**
 * Where something is after a number of steps, which may be fractional.
 * @param {Square[]} path
 * @param {number} steps
 * @returns {Square}
 */
export function positionAt(path, steps) {
  const clamped = Math.min(Math.max(steps, 0), path.length - 1);
  const [from, to] = [path[Math.floor(clamped)], path[Math.ceil(clamped)]];
  const share = clamped % 1;
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}

/**
 * @param {Layout} layout
 * @param {Square} square
 * @returns {Point}
 */
export function centre({ size, left, top }, [row, column]) {
  return [left + (column + 0.5) * size, top + (row + 0.5) * size];
}

/**
 * Draw empty squares, as large as the surface allows, on whole pixels.
 * @param {Surface} surface
 * @param {number} rows
 * @param {number} columns
 * @param {number} [footer] the room to leave below them, in squares
 * @returns {Layout}
 */
export function drawGrid(surface, rows, columns, footer = 0) {
  const [{ context }, borders] = [surface, 2 * borderOf(surface)];
  const across = (surface.width - borders) / columns;
  const down = (surface.height - borders) / (rows + footer);
  const size = Math.max(1, Math.floor(Math.min(across, down)));
  const [width, height] = [columns * size, rows * size];
  const left = Math.floor((surface.width - width) / 2);
  const top = Math.floor((surface.height - height - footer * size) / 2);

  drawFloor(surface, { left, top, width, height });
  const line = Math.max(1, Math.floor(surface.pixel / 2));
  context.fillStyle = "#ebecef";
  for (let n = 1; n < columns; n++) context.fillRect(left + n * size, top, line, height);
  for (let n = 1; n < rows; n++) context.fillRect(left, top + n * size, width, line);
  return { size, left, top };
}
