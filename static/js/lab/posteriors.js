/** Every model's posterior: a chart over the whole clip, and a table for the present step. */

import { find } from "../web/dom.js";
import { NAMES, ROLES } from "./drawing.js";
import { percent } from "./story.js";

/** @import { View } from "./types.js" */

const [LEFT, RIGHT, TOP, BOTTOM] = [38, 310, 10, 146];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/** @param {View} view */
export function showPosteriors({ models, agent, step, steps }) {
  /** @type {[string, number[][]][]} */
  const series = Object.entries(models).map(([name, model]) => [name, model.p_approach]);
  series.unshift(["belief", models.L2.p_believes_approach ?? []]);
  /** @param {number} at */
  const x = (at) => LEFT + ((RIGHT - LEFT) * at) / steps;
  /** @param {number} p */
  const y = (p) => BOTTOM - (BOTTOM - TOP) * p;

  const shapes = [0, 0.5, 1].flatMap((p) => [
    shape("line", { x1: LEFT, x2: RIGHT, y1: y(p), y2: y(p) }),
    shape("text", { x: LEFT - 6, y: y(p) + 4, "text-anchor": "end" }, percent(p)),
  ]);
  for (let at = 0; at <= steps; at += Math.ceil(steps / 8)) {
    const label = at ? String(at) : "step 0";
    shapes.push(shape("text", { x: x(at), y: BOTTOM + 18, "text-anchor": "middle" }, label));
  }
  shapes.push(shape("line", { x1: x(step), x2: x(step), y1: TOP, y2: BOTTOM }));
  for (const [name, byAgent] of series) {
    const points = byAgent[agent].map((p, at) => `${x(at)},${y(p)}`);
    const own = { "data-series": name };
    shapes.push(
      shape("polyline", { ...own, points: points.slice(0, step + 1).join(" ") }),
      shape("polyline", { ...own, points: points.slice(step).join(" "), class: "later" }),
      shape("circle", { ...own, cx: x(step), cy: y(byAgent[agent][step]), r: 3.5 }),
    );
    find(`tr[data-series=${name}]`, HTMLElement)
      .querySelectorAll("td")
      .forEach((cell, whose) => {
        cell.textContent = percent(byAgent[whose][step]);
        cell.style.setProperty("--share", String(byAgent[whose][step]));
      });
  }
  find("#chart", SVGElement).replaceChildren(...shapes);
  const title = `Chance that ${NAMES[ROLES[agent]]} is approaching`;
  find("#chart-title", HTMLElement).textContent = title;
  find("#posteriors caption", HTMLElement).textContent = `Both agents, at step ${step}`;
}
