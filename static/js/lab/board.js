/** The editor's picture: the maze, both whole paths, illegal steps and the keyboard's cursor. */

import { centre } from "../stimuli/grid.js";
import { drawAgents, drawMaze } from "../stimuli/mazes.js";
import { surfaceOf } from "../stimuli/surface.js";
import { ROLES } from "./drawing.js";

/** @import { Layout } from "../stimuli/grid.js" */
/** @import { Square } from "../stimuli/types.js" */
/** @import { Drawing } from "./types.js" */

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
 * @param {HTMLCanvasElement} canvas
 * @param {Drawing} drawing
 * @param {number} time in steps
 * @param {Square[]} illegal
 * @param {Square | null} cursor
 * @returns {Layout}
 */
export function drawBoard(canvas, drawing, time, illegal, cursor) {
  const surface = surfaceOf(canvas);
  const [{ context }, layout] = [surface, drawMaze(surface, drawing.rows)];
  const { size } = layout;
  for (const role of ROLES) {
    trace(context, layout, drawing[role], TRACKS[role], 0.1);
    context.fillStyle = TRACKS[role];
    for (const square of drawing[role]) {
      context.beginPath();
      context.arc(...centre(layout, square), 0.14 * size, 0, 2 * Math.PI);
      context.fill();
    }
  }
  drawAgents(context, layout, [drawing.a, drawing.b], time);

  for (const square of illegal) {
    const [row, column] = within(drawing, square);
    for (const [colour, width] of /** @type {const} */ ([
      ["#1d2433", 0.24],
      ["#ffc400", 0.13],
    ])) {
      for (const slant of [-0.36, 0.36]) {
        /** @type {Square[]} */
        const bar = [
          [row - 0.36, column - slant],
          [row + 0.36, column + slant],
        ];
        trace(context, layout, bar, colour, width);
      }
    }
  }
  if (cursor) {
    const [x, y] = centre(layout, cursor);
    context.strokeStyle = "#5b7cff";
    context.lineWidth = 3 * devicePixelRatio;
    context.strokeRect(x - size / 2, y - size / 2, size, size);
  }
  return layout;
}

/**
 * The nearest square inside the maze.
 * @param {Drawing} drawing
 * @param {Square} square
 * @returns {Square}
 */
export function within({ rows }, [row, column]) {
  return [
    Math.min(Math.max(row, 0), rows.length - 1),
    Math.min(Math.max(column, 0), rows[0].length - 1),
  ];
}
