/** The tools that give an agent its moves. Each move is put to the server before it is made. */

import { offset, shifted } from "../board.js";
import { same } from "../edits.js";
import { direction, moment, NAMES } from "../words.js";
import { frameOf, framesOf, lastGrip, STAY } from "./drawing.js";

/** @import { Square } from "../../stimuli/types.js" */
/** @import { Bench, Fault, Role, Tool } from "../types.js" */
/** @import { Drawing, Move } from "./drawing.js" */

const HINTS = {
  a: "Click or drag to where Red goes, or use the arrow keys. An agent with no moves left waits.",
  b: "Click or drag to move. Click a box to take hold, then go towards it to push or away to pull.",
};

/** @param {Drawing} drawing */
export const unitOf = ({ turns }) => (turns === "together" ? "step" : "turn");

/**
 * Such as "pushes left, lets go".
 * @param {Move} move
 * @param {Square | null} gripBefore
 */
export function describeMove({ way, carries, grip = null }, gripBefore) {
  const moved = !same(way, STAY);
  const verb = carries ? (same(way, gripBefore) ? "pushes" : "pulls") : "goes";
  const regrips = !same(grip, gripBefore) || (moved && !carries);
  const words = [
    moved && `${verb} ${direction(way)}`,
    regrips && gripBefore && "lets go",
    regrips && grip && "takes hold",
  ];
  return words.filter(Boolean).join(", ") || "waits";
}

/**
 * b's moves, with a box taken hold of or let go. When the agents move together this joins b's last
 * move, unless that changed its grip already. In turns it is a move of its own.
 * @param {Drawing} drawing
 * @param {Square | null} grip
 * @returns {Move[]}
 */
function withGrip(drawing, grip) {
  const [{ b, turns }, last] = [drawing, drawing.b.at(-1)];
  const joins =
    last && turns === "together" && same(lastGrip(drawing), lastGrip(drawing, b.length - 1));
  return joins ? b.with(-1, { ...last, grip }) : [...b, { way: STAY, carries: false, grip }];
}

/**
 * @param {Bench<Drawing>} bench
 * @param {Role} role
 * @param {(drawing: Drawing) => Promise<Fault[]>} check
 * @returns {Tool}
 */
export function moveTool({ edits, refuse }, role, check) {
  const time = () => frameOf(edits.present, role, edits.present[role].length);
  const here = () => framesOf(edits.present)[time()][role];
  const grip = () => (role === "b" ? lastGrip(edits.present) : null);

  /**
   * A move that is legal in itself is made even if it spoils one of the other agent's later moves,
   * since the next few may put that right. Meanwhile the later one is marked.
   * @param {Move[]} moves
   * @param {Square} [square] where the cross goes if it is refused
   * @returns {Promise<boolean>} whether it was made
   */
  async function attempt(moves, square) {
    const drawing = { ...edits.present, [role]: moves };
    try {
      const [fault] = await check(drawing);
      if (fault && fault.step <= frameOf(drawing, role, moves.length)) {
        const when = moment(fault.step, unitOf(drawing));
        refuse(`That move is not allowed. ${when}: ${fault.reason}.`, square);
        return false;
      }
    } catch (error) {
      refuse(`That move could not be checked. ${/** @type {Error} */ (error).message}`);
      return false;
    }
    edits.stroke(drawing);
    return true;
  }

  /**
   * Going towards a box takes hold of it, and a box that is held goes along.
   * @param {Square} way
   */
  function go(way) {
    const [drawing, to, held] = [edits.present, shifted(here(), way), grip()];
    const moved = !same(way, STAY);
    if (role === "a") return attempt([...drawing.a, { way }], moved ? to : undefined);
    if (moved && !held && framesOf(drawing)[time()].boxes.some((box) => same(box, to))) {
      return attempt(withGrip(drawing, way), to);
    }
    const move = { way, carries: moved && Boolean(held), grip: held };
    return attempt([...drawing.b, move], moved ? to : undefined);
  }

  /**
   * Go straight on while that is the longer way, until there or refused.
   * @param {Square} to
   */
  async function walk(to) {
    while (!same(here(), to)) {
      const [[down, right], held] = [offset(here(), to), grip()];
      const upright = Math.abs(down) > Math.abs(right);
      if (!(await go(upright ? [Math.sign(down), 0] : [0, Math.sign(right)]))) return;
      const taken = !held && grip();
      if (taken && same(shifted(here(), taken), to)) return;
    }
  }

  /** @param {Move[]} moves */
  const set = (moves) => edits.apply({ ...edits.present, [role]: moves });
  return {
    hint: HINTS[role],
    clears: `Clear ${NAMES[role]}’s moves`,
    walks: true,
    time,
    press() {
      /** @type {Square} */
      let last;
      return (to) => {
        if (same(to, last)) return;
        last = to;
        return walk(to);
      };
    },
    onArrow: go,
    commands() {
      const moves = edits.present[role];
      return {
        wait: () => go(STAY),
        "let-go": Boolean(grip()) && (() => attempt(withGrip(edits.present, null))),
        shorten: moves.length > 0 && (() => set(moves.slice(0, -1))),
        clear: () => set([]),
      };
    },
    said() {
      const [drawing, [row, column]] = [edits.present, here()];
      const last = drawing[role].at(-1);
      const before = role === "b" && last ? lastGrip(drawing, drawing.b.length - 1) : null;
      const did = last ? describeMove(last, before) : "stands";
      const when = moment(time(), unitOf(drawing));
      return [`${when}: ${NAMES[role]} ${did}`, `at row ${row}`, `column ${column}`];
    },
  };
}
