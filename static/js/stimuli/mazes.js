/** One or two agents, and their trails, in a maze. */

import { centre, drawGrid, positionAt } from "./grid.js";
import { drawMark, LOOKS } from "./looks.js";
import { INK } from "./surface.js";

/** @import { Layout } from "./grid.js" */
/** @import { Clip, MazeScene, Point, Square, Surface } from "./types.js" */

/** Radii, in squares. */
const [AGENT, TRAIL, WAITED, DIAL] = [0.44, 0.17, 0.31, 0.22];

/**
 * @param {MazeScene} scene
 * @returns {Clip}
 */
export function openMaze({ background: rows, paths }) {
  return {
    unit: "step",
    length: Math.max(...paths.map((path) => path.length)) - 1,
    aspect: rows[0].length / rows.length,
    draw: (surface, steps) => drawAgents(surface.context, drawMaze(surface, rows), paths, steps),
  };
}

/**
 * @param {Surface} surface
 * @param {string[]} rows
 * @returns {Layout}
 */
export function drawMaze(surface, rows) {
  const { size, left, top } = drawGrid(surface, rows.length, rows[0].length);
  surface.context.fillStyle = INK;
  rows.forEach((row, r) => {
    for (const { index, 0: wall } of row.matchAll(/#+/g)) {
      surface.context.fillRect(left + index * size, top + r * size, wall.length * size, size);
    }
  });
  return { size, left, top };
}

/**
 * Draw the agents, and a small mark on each square that they have left. An agent that stays where
 * it is has a dial, which goes round once in each step, and it leaves a ring on that square.
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Square[][]} paths in the order of the looks
 * @param {number} steps
 */
export function drawAgents(context, layout, paths, steps) {
  const [{ size }, begun] = [layout, Math.ceil(steps)];
  paths.forEach((path, look) => {
    path.slice(0, begun).forEach((square, step) => {
      const point = centre(layout, square);
      drawMark(context, LOOKS[look], point, TRAIL * size);
      if (waits(path, step)) drawRing(context, point, WAITED * size, LOOKS[look].fill);
    });
  });
  // The diamond is the narrower, so the disc shows around it when they share a square.
  paths.forEach((path, look) => {
    if (!path.length) return;
    const point = centre(layout, positionAt(path, steps));
    drawMark(context, LOOKS[look], point, AGENT * size);
    if (waits(path, begun - 1)) drawDial(context, point, DIAL * size, steps - begun + 1);
  });
}

/**
 * @param {Square[]} path
 * @param {number} step counted from 0
 */
function waits(path, step) {
  return step >= 0 && String(path[step]) === String(path[step + 1]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} point
 * @param {number} radius
 * @param {string} colour
 */
function drawRing(context, [x, y], radius, colour) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.strokeStyle = colour;
  context.lineWidth = radius / 6;
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} point
 * @param {number} radius
 * @param {number} share of the way round
 */
function drawDial(context, [x, y], radius, share) {
  drawRing(context, [x, y], radius, "#fff");
  context.beginPath();
  context.moveTo(x, y);
  context.arc(x, y, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
  context.fillStyle = "#fff";
  context.fill();
}
