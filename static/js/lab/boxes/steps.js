/** The episode as a table: what each agent did at each step, and what each model then thought. */

import { element, find } from "../../web/dom.js";
import { same } from "../edits.js";
import { probabilityCell, valuesOf } from "../posteriors.js";
import { capitalised, NAMES, ROLES } from "../words.js";
import { framesOf, gripIn, movesByFrame } from "./drawing.js";
import { describeMove, unitOf } from "./moves.js";

/** @import { Shown } from "../types.js" */
/** @import { Drawing, Frame } from "./drawing.js" */

/** @param {Shown<Drawing>} shown */
export function showSteps({ drawing, reply, series, agent, step }) {
  const frames = framesOf(drawing);
  const moves = ROLES.map((role) => movesByFrame(drawing, role));
  const rows = frames.slice(1).map((_, before) => {
    const [n, grips] = [before + 1, [null, gripIn(frames[before])]];
    const words = moves.map((own, whose) => own[n] && describeMove(own[n], grips[whose]));
    const illegal = reply.faults.some((fault) => fault.step === n);
    return element(
      "tr",
      { class: illegal && "illegal", "aria-current": n === step && "step" },
      element("th", { scope: "row" }, illegal ? `${n} ✕` : String(n)),
      ...words.map((text) => element("td", { class: "move" }, text ?? "")),
      ...series.map((each) => probabilityCell(valuesOf(each, agent)[n])),
    );
  });
  const agents = ROLES.map((role) => NAMES[role]).map((name) =>
    element("span", { class: `agent ${name.toLowerCase()}` }, name),
  );
  const heads = [capitalised(unitOf(drawing)), ...agents, ...series.map(({ name }) => name)];
  const head = element("tr", {}, ...heads.map((label) => element("th", { scope: "col" }, label)));
  const table = find("#steps", HTMLElement);
  table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...rows));
  table.closest("section")?.toggleAttribute("hidden", !rows.length);
  find("#outcome", HTMLElement).textContent = reply.faults.length ? "" : outcome(drawing, frames);
}

/**
 * @param {Drawing} drawing
 * @param {Frame[]} frames
 */
function outcome({ target, steps_allowed, turns }, frames) {
  const arrival = frames.findIndex(({ a }) => same(a, target));
  const last = arrival < 0 ? frames.length - 1 : arrival;
  const used = turns === "together" ? last : Math.ceil(last / 2);
  if (arrival >= 0) return `Red reaches the star in ${used} of its ${steps_allowed} steps.`;
  if (used === steps_allowed) return "Red runs out of steps before it reaches the star.";
  return `The clip ends after ${used} of Red’s ${steps_allowed} steps, short of the star.`;
}
