/**
 * An episode as the editor holds it: a room, where everything starts, and each agent's moves.
 * Moves are relative, so they are kept when a start or the order of turns changes. This file only
 * converts between moves and frames. The server judges which are legal.
 */

import { offset, shifted, within } from "../board.js";
import { same } from "../edits.js";

/**
 * @import { BoxScene, Square } from "../../stimuli/types.js"
 * @import { Role } from "../types.js"
 *
 * @typedef {[Square, Square]} Wall the squares that it separates, the upper or left one first
 * @typedef {{a: Square, b: Square, boxes: Square[], held: Square | null}} Frame
 *
 * @typedef {object} Move
 * @property {Square} way [0, 0] to stay
 * @property {boolean} [carries] whether the box that b held goes along
 * @property {Square | null} [grip] the way from b to the box that it holds afterwards
 *
 * @typedef {object} Drawing
 * @property {number} rows
 * @property {number} columns
 * @property {Wall[]} walls
 * @property {Square} target
 * @property {number} steps_allowed
 * @property {"together" | "alternating"} turns
 * @property {Frame} start
 * @property {Move[]} a an agent that has run out of moves waits
 * @property {Move[]} b
 */

/** @type {Square} */
export const STAY = [0, 0];

/**
 * The frame that an agent's move with this number makes. Move 0 is the start.
 * @param {Pick<Drawing, "turns">} drawing
 * @param {Role} role
 * @param {number} number
 */
export function frameOf({ turns }, role, number) {
  return turns === "together" || !number ? number : 2 * number - Number(role === "a");
}

/** @param {Drawing} drawing */
export const lastFrame = (drawing) =>
  Math.max(frameOf(drawing, "a", drawing.a.length), frameOf(drawing, "b", drawing.b.length));

/**
 * The move that makes each frame after the start. It is undefined where it is the other's turn.
 * @param {Drawing} drawing
 * @param {Role} role
 * @returns {(Move | undefined)[]} by frame
 */
export function movesByFrame(drawing, role) {
  const [moves, found] = [drawing[role], /** @type {Move[]} */ ([])];
  const waiting = { way: STAY, grip: role === "b" ? lastGrip(drawing) : null };
  for (let n = 1; frameOf(drawing, role, n) <= lastFrame(drawing); n++) {
    found[frameOf(drawing, role, n)] = moves[n - 1] ?? waiting;
  }
  return found;
}

/** @param {Frame} frame */
export const gripIn = ({ b, held }) => held && offset(b, held);

/**
 * What b holds after its last move, or after some number of them.
 * @param {Drawing} drawing
 */
export const lastGrip = ({ start, b }, moves = b.length) =>
  moves ? (b[moves - 1].grip ?? null) : gripIn(start);

/**
 * @param {Drawing} drawing
 * @returns {Frame[]}
 */
export function framesOf(drawing) {
  const [ofA, ofB] = [movesByFrame(drawing, "a"), movesByFrame(drawing, "b")];
  const frames = [drawing.start];
  for (let n = 1; n <= lastFrame(drawing); n++) {
    const [before, move] = [frames[n - 1], ofB[n]];
    const after = { ...before, a: shifted(before.a, ofA[n]?.way ?? STAY) };
    if (move) {
      const carried = move.carries && before.held;
      after.b = shifted(before.b, move.way);
      after.boxes = before.boxes.map((box) => (same(box, carried) ? shifted(box, move.way) : box));
      after.held = move.grip ? shifted(after.b, move.grip) : null;
    }
    frames.push(after);
  }
  return frames;
}

/**
 * @param {Omit<Drawing, "start" | Role> & {frames: Frame[]}} entry a legal episode
 * @returns {Drawing}
 */
export function fromEntry({ rows, columns, walls, target, steps_allowed, turns, frames }) {
  /** @param {Role} role */
  function movesOf(role) {
    /** @type {Move[]} */
    const moves = [];
    for (let n = 1; frameOf({ turns }, role, n) < frames.length; n++) {
      const [before, after] = frames.slice(frameOf({ turns }, role, n) - 1);
      const way = offset(before[role], after[role]);
      const carries = !same(before.boxes, after.boxes);
      moves.push(role === "a" ? { way } : { way, carries, grip: gripIn(after) });
    }
    return moves;
  }
  const room = { rows, columns, walls, target, steps_allowed, turns };
  let drawing = { ...room, start: frames[0], a: movesOf("a"), b: movesOf("b") };
  // Waits that only fill the time to the end are left out, so that new moves follow the last one.
  for (const role of /** @type {Role[]} */ (["b", "a"])) {
    while (drawing[role].length) {
      const shorter = { ...drawing, [role]: drawing[role].slice(0, -1) };
      if (!same(framesOf(shorter), framesOf(drawing))) break;
      drawing = shorter;
    }
  }
  return drawing;
}

/**
 * As in a stimulus file.
 * @param {Drawing} drawing
 */
export function toEntry(drawing) {
  const { rows, columns, walls, target, steps_allowed, turns } = drawing;
  const frames = framesOf(drawing);
  return { kind: "boxes", rows, columns, walls, target, steps_allowed, turns, frames };
}

/**
 * As `Episode.scene` in the engine, for a drawing that may be unfinished or illegal.
 * @param {Drawing} drawing
 * @returns {BoxScene}
 */
export function toScene(drawing) {
  const frames = framesOf(drawing);
  const used = (/** @type {number} */ n) => (drawing.turns === "together" ? n : Math.ceil(n / 2));
  return {
    kind: "boxes",
    background: drawing,
    paths: [frames.map(({ a }) => a), frames.map(({ b }) => b)],
    boxes: frames.map(({ boxes }) => boxes),
    held: frames.map(({ boxes, held }) => held && boxes.findIndex((box) => same(box, held))),
    seeker: 0,
    mover: 1,
    steps_left: frames.map((_, n) => Math.max(drawing.steps_allowed - used(n), 0)),
  };
}

/**
 * Walls and boxes that are cut off go. The target and the agents move to the new edge.
 * @param {Drawing} drawing
 * @param {number} rows
 * @param {number} columns
 * @returns {Drawing}
 */
export function resized(drawing, rows, columns) {
  const inside = (/** @type {Square} */ square) => within([rows, columns], square);
  const stays = (/** @type {Square} */ square) => same(square, inside(square));
  const { a, b, boxes } = drawing.start;
  const walls = drawing.walls.filter((wall) => wall.every(stays));
  const smaller = { ...drawing, rows, columns, walls, target: inside(drawing.target) };
  return restarted(smaller, { a: inside(a), b: inside(b), boxes: boxes.filter(stays) });
}

/**
 * With things starting elsewhere. An episode from a file may start with a box held, which stays so
 * only while b and that box do.
 * @param {Drawing} drawing
 * @param {Partial<Frame>} changes
 * @returns {Drawing}
 */
export function restarted(drawing, changes) {
  const start = { ...drawing.start, ...changes };
  const kept = same(start.b, drawing.start.b) && start.boxes.some((box) => same(box, start.held));
  return { ...drawing, start: kept ? start : { ...start, held: null } };
}
