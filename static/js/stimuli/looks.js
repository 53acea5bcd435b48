/** How agents look. Each has its own shape as well as its own colour, for colour-blind people. */

import { INK } from "./surface.js";

/** @import { Point } from "./types.js" */
/** @typedef {(context: CanvasRenderingContext2D, centre: Point, radius: number) => void} Shape */

/** @type {Shape} */
const disc = (context, [x, y], radius) => context.arc(x, y, radius, 0, 2 * Math.PI);

/** @type {Shape} */
function ring(context, [x, y], radius) {
  disc(context, [x, y], radius);
  context.moveTo(x + radius / 2, y);
  context.arc(x, y, radius / 2, 0, -2 * Math.PI, true);
}

/**
 * @param {number[]} reaches each corner's distance from the centre, in radii, clockwise
 * @param {number} [turn] how far the first corner is from the top, in turns
 * @returns {Shape}
 */
function polygon(reaches, turn = 0) {
  return (context, [x, y], radius) => {
    reaches.forEach((reach, n) => {
      const angle = 2 * Math.PI * (turn + n / reaches.length);
      context.lineTo(x + reach * radius * Math.sin(angle), y - reach * radius * Math.cos(angle));
    });
    context.closePath();
  };
}

export const star = polygon(Array(5).fill([1.25, 0.58]).flat());

/** Each name is also that of a label in protocol/texts.toml and of a class in css/base.css. */
export const LOOKS = [
  { name: "red", fill: "#b92a10", shape: disc },
  { name: "green", fill: "#22bd9a", shape: polygon(Array(4).fill(1.15)) },
  { name: "blue", fill: "#2b5fd9", shape: polygon(Array(4).fill(1.2), 1 / 8) },
  { name: "orange", fill: "#f5a020", shape: polygon(Array(3).fill(1.25)) },
  { name: "purple", fill: "#9a45c4", shape: star },
  { name: "grey", fill: "#8a92a3", shape: ring },
];

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{fill: string, shape: Shape}} look
 * @param {Point} centre
 * @param {number} radius in pixels
 */
export function drawMark(context, { fill, shape }, centre, radius) {
  context.beginPath();
  shape(context, centre, radius);
  context.fillStyle = fill;
  context.fill();
  context.strokeStyle = INK;
  context.lineWidth = Math.max(0.5, radius / 10);
  context.stroke();
}
