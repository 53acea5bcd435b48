/** A model's reasoning in plain sentences. Every claim is read from its numbers. */

import { same } from "../edits.js";
import { direction, NAMES, percent, ROLES } from "../words.js";

/** @import { Square } from "../../stimuli/types.js" */
/** @import { View } from "./types.js" */

const [APPROACH, AVOID] = [0, 1];
/** A move is a live option under a goal from this probability up. */
const PLAUSIBLE = 0.2;
/** A step that changes the distance by fewer squares is neither towards nor away. */
const SIDEWAYS = 0.3;
/** A posterior this close to a half takes no side. */
const UNSURE = 0.15;
/** Another model's verdict is mentioned only if its posterior differs by this much. */
const NOTABLE_GAP = 0.3;

/**
 * @param {number} p the probability of approaching
 * @returns {number} 1 for approaching, -1 for avoiding, 0 for unsure
 */
const side = (p) => (Math.abs(p - 0.5) < UNSURE ? 0 : Math.sign(p - 0.5));

/**
 * The index in `moves` of the step that the agent takes at a time, or -1 after its last.
 * @param {View} view
 * @param {number} step
 */
export function moveTaken({ drawing, agent, moves }, step) {
  const [from, to] = drawing[ROLES[agent]].slice(step);
  return to ? moves.findIndex((move) => same(move, [to[0] - from[0], to[1] - from[1]])) : -1;
}

/**
 * Where the agent would head from a time, under a goal.
 * @param {View} view
 * @param {number} step
 * @param {number} goal
 * @returns {Square[]}
 */
export function route({ drawing, models, model, agent }, step, goal) {
  const width = drawing.rows[0].length;
  const squares = new Set(models[model].routes[agent][step][goal]);
  return [...squares].map((n) => [Math.floor(n / width), n % width]);
}

/**
 * @param {View} view
 * @returns {string[]}
 */
export function story(view) {
  const [self, other] = [ROLES[view.agent], ROLES[1 - view.agent]].map((role) => NAMES[role]);
  const sentences = [verdict, evidence, surprise, belief, disagreement];
  return sentences.map((sentence) => sentence(view, self, other)).filter(Boolean);
}

/** @typedef {(view: View, self: string, other: string) => string} Sentence */

/** @type {Sentence} */
function verdict({ models, model, agent, step }, self, other) {
  if (!step) return `Before ${self} moves, ${model} finds approaching and avoiding equally likely.`;
  const p = models[model].p_approach[agent][step];
  const after = `After ${step} step${step > 1 ? "s" : ""}, ${model}`;
  if (!side(p)) {
    return `${after} is unsure about ${self}: ${percent(p)} approaching, ${percent(1 - p)} avoiding.`;
  }
  const [goal, chance] = p > 0.5 ? ["approaching", p] : ["avoiding", 1 - p];
  const strength = chance > 0.95 ? "is sure" : "thinks";
  return `${after} ${strength} that ${self} is ${goal} ${other} (${percent(chance)}).`;
}

/**
 * How much nearer a square is than the agent, in a straight line, to the other at that time.
 * @param {View} view
 * @param {number} step
 * @param {Square} square
 */
function nearerBy({ drawing, agent }, step, square) {
  const [own, other] = [agent, 1 - agent].map((whose) => drawing[ROLES[whose]][step]);
  const [now, then] = [own, square].map((at) => Math.hypot(at[0] - other[0], at[1] - other[1]));
  return now - then;
}

/**
 * The next step or, at the end, the last: how much nearer it leads, and its chance under each goal.
 * @param {View} view
 */
function weigh(view) {
  const ended = view.step === view.steps;
  const step = ended ? view.step - 1 : view.step;
  const move = moveTaken(view, step);
  const chances = view.models[view.model].moves[view.agent][step].map((goal) => goal[move]);
  const nearer = nearerBy(view, step, view.drawing[ROLES[view.agent]][step + 1]);
  return { ended, step, move, chances, nearer };
}

/** @type {Sentence} */
function evidence(view, self, other) {
  const { ended, move, chances, nearer } = weigh(view);
  const [near, far] = chances;
  const bearing =
    Math.abs(nearer) < SIDEWAYS ? "" : `, ${nearer > 0 ? "towards" : "away from"} ${other}`;
  const lesson =
    Math.max(near, far) < 0.02
      ? "so neither goal explains it well"
      : Math.max(near, far) < 1.15 * Math.min(near, far)
        ? "so it gives little away"
        : `so it counts for ${near > far ? "approaching" : "avoiding"}`;
  return (
    `${self}’s ${ended ? "last step was" : "next step is"} ${direction(view.moves[move])}` +
    `${bearing}. Its chance is ${percent(near)} if ${self} is approaching and ${percent(far)} ` +
    `if it is avoiding, ${lesson}.`
  );
}

/** @type {Sentence} */
function surprise(view, self, other) {
  if (view.model[0] === "H") return ""; // only a planner takes a detour
  const { ended, step, chances, nearer } = weigh(view);
  const [first] = route(view, step, AVOID);
  const refuge = route(view, view.step, AVOID).at(-1) ?? first;
  const escapes = nearerBy(view, step, first) > 0 && nearerBy(view, view.step, refuge) < 0;
  /** @param {number} goal */
  const fits = (goal) => chances[goal] > Math.max(PLAUSIBLE, chances[1 - goal] / 3);
  if (nearer > SIDEWAYS && fits(AVOID) && escapes) {
    return (
      `Why would it flee towards ${other}? Because the way out ${ended ? "led" : "leads"} closer ` +
      `first. Follow the dashed line on the avoiding map: it ends further from ${other}.`
    );
  }
  if (nearer < -SIDEWAYS && fits(APPROACH)) {
    return (
      `Why would it approach by stepping away? The straight line is not always the best way: ` +
      `${self} may be going round a wall, or to where it expects ${other} to be.`
    );
  }
  return "";
}

/** @type {Sentence} */
function belief({ models, model, agent, step }, self, other) {
  const p = models[model].p_believes_approach?.[agent][step];
  if (p === undefined || !side(p)) return "";
  const [goal, chance] = p > 0.5 ? ["coming for it", p] : ["keeping away", 1 - p];
  return `${self} moves as if it believes that ${other} is ${goal} (${percent(chance)}).`;
}

/**
 * The furthest model with another verdict. Models disagree only when they name opposite goals.
 * @type {Sentence}
 */
function disagreement({ models, model, agent, step, descriptions }) {
  /** @param {string} name */
  const p = (name) => models[name].p_approach[agent][step];
  /** @param {string} name */
  const gap = (name) => Math.abs(p(name) - p(model));
  const [rival] = Object.keys(models)
    .filter((name) => side(p(name)) !== side(p(model)) && gap(name) >= NOTABLE_GAP)
    .sort((one, two) => gap(two) - gap(one));
  if (!rival) return "";
  const stance = side(p(rival)) ? (side(p(model)) ? "disagrees" : "takes a side") : "is unsure";
  const difference = descriptions[rival].find((trait) => !descriptions[model].includes(trait));
  return `${rival} ${stance} (${percent(p(rival))} approaching): it ${difference}.`;
}
