/** The tools that lay out an episode's room: walls, boxes, and where everything starts. */

import { offset, shifted, within } from "../board.js";
import { same } from "../edits.js";
import { ROLES } from "../words.js";
import { restarted } from "./drawing.js";

/** @import { Square } from "../../stimuli/types.js" */
/** @import { Bench, Tool } from "../types.js" */
/** @import { Drawing, Wall } from "./drawing.js" */

/** Within this much of a square's corner, a stroke counts as starting or ending on it. */
const CORNER = 0.25;

/** @param {Wall} wall */
const place = ([one, other]) => ((one[0] * 100 + one[1]) * 100 + other[0]) * 100 + other[1];

/**
 * @param {Drawing} drawing
 * @param {Wall} wall
 */
export const hasWall = ({ walls }, wall) => walls.some((each) => same(each, wall));

/**
 * The wall on one side of a square.
 * @param {Square} square
 * @param {Square} way
 * @returns {Wall}
 */
export function wallBeside(square, way) {
  return way[0] + way[1] > 0 ? [square, shifted(square, way)] : [shifted(square, way), square];
}

/**
 * The walls that a stroke runs along, in its order: on the grid line nearest to where it began,
 * however the hand wanders. A click is on the nearest line of either direction.
 * @param {Square} from in fractions of a square, whose centres are whole numbers
 * @param {Square} to
 * @returns {Wall[]}
 */
export function wallsAlong(from, to) {
  const [down, right] = offset(from, to).map(Math.abs);
  const [offRow, offColumn] = from.map((at) => Math.abs(at - Math.round(at)));
  const isClick = Math.max(down, right) < 0.5;
  const axis = (isClick ? offColumn >= offRow : down >= right) ? 0 : 1;
  const sign = isClick ? 0 : Math.sign(to[axis] - from[axis]);
  // A stroke from corner to corner takes in no wall beyond them.
  const first = Math.round(from[axis] + sign * CORNER);
  const count = Math.max(sign * (Math.round(to[axis] - sign * CORNER) - first), 0) + 1;
  const line = Math.floor(from[1 - axis]);
  return Array.from({ length: count }, (_, n) => {
    const along = first + sign * n;
    return axis ? wallBeside([line, along], [1, 0]) : wallBeside([along, line], [0, 1]);
  });
}

/**
 * Walls stay in the server's order, so that removing one and adding it again is no change.
 * @param {Drawing} drawing
 * @param {Wall[]} walls those on the room's own edge are passed over
 * @param {boolean} present
 * @returns {Drawing}
 */
function withWalls(drawing, walls, present) {
  const inside = (/** @type {Square} */ at) =>
    same(at, within([drawing.rows, drawing.columns], at));
  const others = drawing.walls.filter((each) => !walls.some((wall) => same(each, wall)));
  const all = present ? [...others, ...walls.filter((wall) => wall.every(inside))] : others;
  return { ...drawing, walls: all.sort((one, two) => place(one) - place(two)) };
}

/**
 * @param {Bench<Drawing>} bench
 * @returns {Tool}
 */
export function wallTool({ edits }) {
  return {
    hint: "Click the line between two squares, or drag along it. Start on a wall to erase.",
    clears: "Clear walls",
    paints: true,
    press(_, from) {
      const before = edits.present;
      return (_, to) => {
        const walls = wallsAlong(from, to);
        edits.stroke(withWalls(before, walls, !hasWall(before, walls[0])));
      };
    },
    onShiftArrow(way, cursor) {
      const wall = wallBeside(cursor, way);
      edits.apply(withWalls(edits.present, [wall], !hasWall(edits.present, wall)));
    },
    commands: () => ({ clear: () => edits.apply({ ...edits.present, walls: [] }) }),
  };
}

/**
 * @param {Bench<Drawing>} bench
 * @param {number} maxBoxes
 * @returns {Tool}
 */
export function boxTool({ edits, refuse }, maxBoxes) {
  /** @param {Square[]} boxes */
  const set = (boxes) => edits.apply(restarted(edits.present, { boxes }));
  return {
    hint: "Click a square to put a box there at the start, or click a box to remove it.",
    clears: "Clear boxes",
    time: () => 0,
    press(square) {
      const { boxes } = edits.present.start;
      const others = boxes.filter((box) => !same(box, square));
      if (others.length < boxes.length) set(others);
      else if (boxes.length < maxBoxes) set([...boxes, square]);
      else refuse(`A room holds at most ${maxBoxes} boxes.`, square);
      return null;
    },
    commands: () => ({ clear: () => set([]) }),
  };
}

/**
 * @param {Bench<Drawing>} bench
 * @returns {Tool}
 */
export function startTool({ edits }) {
  return {
    hint: "Drag Red, Green, a box or the star to where it starts. The moves go along.",
    clears: "Clear all moves",
    picksUp: true,
    time: () => 0,
    press(square) {
      const drawing = edits.present;
      const { start, target } = drawing;
      const role = ROLES.findLast((each) => same(start[each], square));
      const box = start.boxes.findIndex((each) => same(each, square));
      if (role) return (to) => edits.stroke(restarted(drawing, { [role]: to }));
      if (box >= 0) {
        return (to) => edits.stroke(restarted(drawing, { boxes: start.boxes.with(box, to) }));
      }
      return same(target, square) ? (to) => edits.stroke({ ...drawing, target: to }) : null;
    },
    commands: () => ({ clear: () => edits.apply({ ...edits.present, a: [], b: [] }) }),
  };
}
