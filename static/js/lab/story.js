/** A model's reasoning in plain sentences. Every claim is read from its numbers. */

import { NAMES, ROLES, same } from "./drawing.js";

/** @import { Square } from "../maze/draw.js" */
/** @import { View } from "./types.js" */

const [APPROACH, AVOID] = [0, 1];
/** A move is a live option under a goal from this probability up. */
const PLAUSIBLE = 0.2;

/** @param {number} p */
export function percent(p) {
  if (p > 0 && p < 0.005) return "<1%";
  return p >= 0.995 && p < 1 ? ">99%" : `${Math.round(100 * p)}%`;
}

/** @param {Square} move */
export function direction([down, right]) {
  return [["up", "", "down"][down + 1], ["left", "", "right"][right + 1]].filter(Boolean).join("-");
}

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
  if (Math.abs(p - 0.5) < 0.15) {
    return `${after} is unsure about ${self}: ${percent(p)} approaching, ${percent(1 - p)} avoiding.`;
  }
  const [goal, chance] = p > 0.5 ? ["approaching", p] : ["avoiding", 1 - p];
  const strength = chance > 0.95 ? "is sure" : "thinks";
  return `${after} ${strength} that ${self} is ${goal} ${other} (${percent(chance)}).`;
}

/**
 * One step: how much nearer it leads to where the other stood, and its chance under each goal.
 * @param {View} view
 * @param {number} step
 */
function weigh(view, step) {
  const [from, to] = view.drawing[ROLES[view.agent]].slice(step);
  const target = view.drawing[ROLES[1 - view.agent]][step];
  /** @param {Square} square */
  const distance = (square) => Math.hypot(square[0] - target[0], square[1] - target[1]);
  const move = moveTaken(view, step);
  const chances = view.models[view.model].moves[view.agent][step].map((goal) => goal[move]);
  const refuge = route(view, step, AVOID).at(-1) ?? from;
  const nearer = distance(from) - distance(to);
  return { move, chances, nearer, escapes: distance(refuge) > distance(from) };
}

/** @type {Sentence} */
function evidence(view, self, other) {
  const ended = view.step === view.steps;
  const { move, chances, nearer } = weigh(view, ended ? view.step - 1 : view.step);
  const [near, far] = chances;
  const bearing =
    Math.abs(nearer) < 0.3 ? "" : `, ${nearer > 0 ? "towards" : "away from"} ${other}`;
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
  const ended = view.step === view.steps;
  const { chances, nearer, escapes } = weigh(view, ended ? view.step - 1 : view.step);
  /** @param {number} goal */
  const fits = (goal) => chances[goal] > Math.max(PLAUSIBLE, chances[1 - goal] / 3);
  if (nearer > 0.3 && fits(AVOID) && escapes) {
    return (
      `Why would it flee towards ${other}? Because the way out ${ended ? "led" : "leads"} closer ` +
      `first. Follow the dashed line on the avoiding map: it ends further from ${other}.`
    );
  }
  if (nearer < -0.3 && fits(APPROACH)) {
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
  if (p === undefined || Math.abs(p - 0.5) < 0.15) return "";
  const [goal, chance] = p > 0.5 ? ["coming for it", p] : ["keeping away", 1 - p];
  return `${self} moves as if it believes that ${other} is ${goal} (${percent(chance)}).`;
}

/** @type {Sentence} */
function disagreement({ models, model, agent, step }) {
  /** @param {string} name */
  const p = (name) => models[name].p_approach[agent][step];
  /** @param {string} name */
  const gap = (name) => Math.abs(p(name) - p(model));
  const [rival] = Object.keys(models).sort((one, two) => gap(two) - gap(one));
  if (gap(rival) < 0.3) return "";
  return `${rival} disagrees (${percent(p(rival))} approaching): ${difference(rival, model)}.`;
}

/**
 * @param {string} rival
 * @param {string} model
 */
function difference(rival, model) {
  if (rival[0] !== model[0])
    return rival[0] === "H" ? "it looks only one step ahead" : "it plans ahead";
  return {
    L1: "it expects the other to wander at random",
    L2: "it expects the other to pursue a goal too",
    H1: "it measures distance straight through walls",
    H2: "it measures distance around walls",
  }[rival];
}
