/** Edits to a maze and its paths. The server judges which steps are legal. */

/** @import { Square } from "../../stimuli/types.js" */
/** @import { Role } from "../types.js" */
/** @import { Drawing } from "./types.js" */

/**
 * @param {Drawing} drawing
 * @param {Square} square
 */
export const isWall = ({ rows }, [row, column]) => rows[row]?.[column] === "#";

/**
 * The neighbouring squares that lead in a line from one square, left out, to another.
 * @param {Square} from
 * @param {Square} to
 * @returns {Square[]}
 */
export function squaresTo(from, to) {
  const [down, right] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.max(Math.abs(down), Math.abs(right));
  return Array.from({ length }, (_, n) => [
    from[0] + Math.round((down * (n + 1)) / length),
    from[1] + Math.round((right * (n + 1)) / length),
  ]);
}

/**
 * @param {Drawing} drawing
 * @param {Square[]} squares
 * @param {boolean} wall
 * @returns {Drawing}
 */
export function painted(drawing, squares, wall) {
  const grid = drawing.rows.map((row) => [...row]);
  for (const [row, column] of squares) grid[row][column] = wall ? "#" : ".";
  return { ...drawing, rows: grid.map((row) => row.join("")) };
}

/**
 * Start a path on a square, or walk it there.
 * @param {Drawing} drawing
 * @param {Role} role
 * @param {Square} square
 * @param {number} maxSteps
 * @returns {Drawing}
 */
export function extended(drawing, role, square, maxSteps) {
  const last = drawing[role].at(-1);
  const path = last ? [...drawing[role], ...squaresTo(last, square)] : [square];
  return { ...drawing, [role]: path.slice(0, maxSteps + 1) };
}

/**
 * Add or remove rows at the bottom and columns on the right. Paths stay where they are.
 * @param {Drawing} drawing
 * @param {number} height
 * @param {number} width
 * @returns {Drawing}
 */
export function resized(drawing, height, width) {
  const rows = Array.from({ length: height }, (_, n) => drawing.rows[n] ?? "");
  return { ...drawing, rows: rows.map((row) => row.padEnd(width, ".").slice(0, width)) };
}
