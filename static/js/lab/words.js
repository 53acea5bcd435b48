/** How the editors name agents, moves and probabilities. */

/** @import { Square } from "../stimuli/types.js" */
/** @import { Role } from "./types.js" */

/** @type {Role[]} */
export const ROLES = ["a", "b"];
export const NAMES = { a: "Red", b: "Green" };

/** @param {number} p */
export function percent(p) {
  if (p > 0 && p < 0.005) return "<1%";
  return p >= 0.995 && p < 1 ? ">99%" : `${Math.round(100 * p)}%`;
}

/** @param {Square} move */
export function direction([down, right]) {
  return [["up", "", "down"][down + 1], ["left", "", "right"][right + 1]].filter(Boolean).join("-");
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Such as "Start" or "Step 3".
 * @param {number} time
 * @param {string} unit
 */
export const moment = (time, unit) => (time ? `${capitalised(unit)} ${time}` : "Start");
