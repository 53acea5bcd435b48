/** The maze editor's tools, whatever the input device. */

import { same } from "../edits.js";
import { NAMES, ROLES } from "../words.js";
import { extended, isWall, painted, squaresTo } from "./drawing.js";

/** @import { Square } from "../../stimuli/types.js" */
/** @import { Edits } from "../edits.js" */
/** @import { Role, Tool } from "../types.js" */
/** @import { Drawing } from "./types.js" */

/**
 * @param {Edits<Drawing>} edits
 * @param {number} maxSteps
 * @returns {Record<string, Tool>}
 */
export function mazeTools(edits, maxSteps) {
  const [a, b] = ROLES.map((role) => pathTool(edits, role, maxSteps));
  return { walls: wallTool(edits), a, b, move: moveTool(edits) };
}

/**
 * @param {Edits<Drawing>} edits
 * @returns {Tool}
 */
function wallTool(edits) {
  const blank = () => edits.present.rows.map((row) => ".".repeat(row.length));
  return {
    hint: "Click or drag to paint walls. Start on a wall to erase.",
    clears: "Clear walls",
    paints: true,
    press(square) {
      const wall = !isWall(edits.present, square);
      let last = square;
      return (to) => {
        edits.stroke(painted(edits.present, [last, ...squaresTo(last, to)], wall));
        last = to;
      };
    },
    commands: () => ({ clear: () => edits.apply({ ...edits.present, rows: blank() }) }),
  };
}

/**
 * @param {Edits<Drawing>} edits
 * @param {Role} role
 * @param {number} maxSteps
 * @returns {Tool}
 */
function pathTool(edits, role, maxSteps) {
  /** @param {Square[]} path */
  const set = (path) => edits.apply({ ...edits.present, [role]: path });
  const optional = role === "b" ? " Leave it out for one agent." : "";
  return {
    hint: `Click ${NAMES[role]}’s start, then click or drag to where it goes.${optional}`,
    clears: "Clear path",
    walks: true,
    time: () => Infinity,
    press: () => (to) => edits.stroke(extended(edits.present, role, to, maxSteps)),
    commands() {
      const path = edits.present[role];
      const canWait = path.length > 0 && path.length <= maxSteps;
      return {
        wait: canWait && (() => set([...path, path[path.length - 1]])),
        shorten: path.length > 0 && (() => set(path.slice(0, -1))),
        clear: () => set([]),
      };
    },
  };
}

/**
 * @param {Edits<Drawing>} edits
 * @returns {Tool}
 */
function moveTool(edits) {
  return {
    hint: "Drag any point of either path to another square.",
    clears: "Clear paths",
    picksUp: true,
    time: () => Infinity,
    press(square) {
      for (const role of ROLES) {
        const path = edits.present[role];
        const step = path.findLastIndex((visited) => same(visited, square));
        if (step < 0) continue;
        return (to) => edits.stroke({ ...edits.present, [role]: path.with(step, to) });
      }
      return null;
    },
    commands() {
      const { present } = edits;
      const keep = Math.max(present.a.length, present.b.length) - 1;
      const shorter = { a: present.a.slice(0, keep), b: present.b.slice(0, keep) };
      return {
        shorten: keep >= 0 && (() => edits.apply({ ...present, ...shorter })),
        clear: () => edits.apply({ ...present, a: [], b: [] }),
      };
    },
  };
}
