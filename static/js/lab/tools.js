/** What pressing on a square and dragging does with each tool, whatever the input device. */

import { extended, isWall, painted, ROLES, same, squaresTo } from "./drawing.js";

/** @import { Square } from "../stimuli/types.js" */
/** @import { Edits } from "./drawing.js" */
/** @typedef {"walls" | "a" | "b" | "move"} Tool */

/** @type {Record<Tool, string>} */
export const HINTS = {
  walls: "Click or drag to paint walls. Start on a wall to erase.",
  a: "Click Red’s start, then click or drag to where it goes.",
  b: "Click Green’s start, then click or drag to where it goes.",
  move: "Drag any point of either path to another square.",
};

/**
 * Press on a square.
 * @param {Tool} tool
 * @param {Edits} edits
 * @param {Square} square
 * @param {number} maxSteps
 * @returns {((to: Square) => void) | null} what dragging on does, if anything
 */
export function press(tool, edits, square, maxSteps) {
  edits.settle();
  if (tool === "move") return grab(edits, square);
  if (tool !== "walls") {
    /** @param {Square} to */
    const walk = (to) => edits.stroke(extended(edits.present, tool, to, maxSteps));
    walk(square);
    return walk;
  }
  const wall = !isWall(edits.present, square);
  let last = square;
  edits.stroke(painted(edits.present, [square], wall));
  return (to) => {
    edits.stroke(painted(edits.present, squaresTo(last, to), wall));
    last = to;
  };
}

/**
 * @param {Edits} edits
 * @param {Square} square
 * @returns {((to: Square) => void) | null}
 */
function grab(edits, square) {
  for (const role of ROLES) {
    const path = edits.present[role];
    const step = path.findLastIndex((visited) => same(visited, square));
    if (step >= 0) return (to) => edits.stroke({ ...edits.present, [role]: path.with(step, to) });
  }
  return null;
}
