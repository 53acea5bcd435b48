/** What both editors draw over a stimulus: whole paths, crosses and the keyboard's cursor. */

import { centre } from "../stimuli/grid.js";

/** @import { Layout } from "../stimuli/grid.js" */
/** @import { Square } from "../stimuli/types.js" */
/** @import { Role } from "./types.js" */

const TRACKS = { a: "#b92a1080", b: "#12917480" };

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Square[]} squares
 * @param {string} colour
 * @param {number} width in squares
 */
export function trace(context, layout, squares, colour, width) {
  context.beginPath();
  for (const square of squares) context.lineTo(...centre(layout, square));
  context.strokeStyle = colour;
  context.lineWidth = width * layout.size;
  context.lineJoin = "round";
  context.stroke();
}

/**
 * A line with a dot on each square.
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Square[]} path
 * @param {Role} role
 * @param {number} width in squares
 */
export function drawPath(context, layout, path, role, width) {
  trace(context, layout, path, TRACKS[role], width);
  context.fillStyle = TRACKS[role];
  for (const square of path) {
    context.beginPath();
    context.arc(...centre(layout, square), 1.4 * width * layout.size, 0, 2 * Math.PI);
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Square} square
 */
export function drawCross(context, layout, [row, column]) {
  // On large squares it leaves in view whatever is in the way.
  const scale = Math.min(1, (36 * devicePixelRatio) / layout.size);
  const arm = 0.36 * scale;
  for (const [colour, width] of /** @type {const} */ ([
    ["#1d2433", 0.24],
    ["#ffc400", 0.13],
  ])) {
    for (const slant of [-arm, arm]) {
      /** @type {Square[]} */
      const bar = [
        [row - arm, column - slant],
        [row + arm, column + slant],
      ];
      trace(context, layout, bar, colour, width * scale);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Square} square
 */
export function drawCursor(context, layout, square) {
  const [{ size }, [x, y]] = [layout, centre(layout, square)];
  context.strokeStyle = "#5b7cff";
  context.lineWidth = 3 * devicePixelRatio;
  context.strokeRect(x - size / 2, y - size / 2, size, size);
}

/**
 * The nearest square inside a grid.
 * @param {[number, number]} size
 * @param {Square} square
 * @returns {Square}
 */
export function within([rows, columns], [row, column]) {
  return [Math.min(Math.max(row, 0), rows - 1), Math.min(Math.max(column, 0), columns - 1)];
}

/**
 * @param {Square} square
 * @param {Square} by
 * @returns {Square}
 */
export const shifted = ([row, column], [down, right]) => [row + down, column + right];

/**
 * @param {Square} from
 * @param {Square} to
 * @returns {Square}
 */
export const offset = (from, to) => [to[0] - from[0], to[1] - from[1]];
