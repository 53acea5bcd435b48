/** Every model's posterior: a chart over the whole clip, and a table for the present step. */

import { element, find } from "../web/dom.js";
import { moment, NAMES, percent, ROLES } from "./words.js";

/** @import { Reading, Role, Series, Shown } from "./types.js" */

const [LEFT, MARGIN, TOP, BOTTOM, HEIGHT] = [42, 12, 10, 156, 180];
/** Neighbours differ in their dashes too, since curves often lie on one another. */
const LOOKS = [
  ["#c77700", ""],
  ["#3646b8", ""],
  ["#6b7385", "6 4"],
  ["#a8328f", "4 6"],
  ["#0b7f68", "9 3"],
  ["#b92a10", "2 4"],
  ["#1d2433", "8 3 2 3"],
];
/** The look of a series that is about an agent's belief, not its goal. */
export const BELIEF_LOOK = -1;
const CLIP = "";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {Series} series */
function stroke({ look }) {
  const [colour, dashes] = LOOKS[look % LOOKS.length] ?? ["#3646b8", "1.5 3.5"];
  return { color: colour, "stroke-dasharray": dashes || "none" };
}

/**
 * A curve about another hypothesis than the chart's says so in its name.
 * @param {Reading[]} readings
 * @param {string} charted
 * @param {[string, string][]} descriptions
 * @returns {Series[]}
 */
export function seriesOf(readings, charted, descriptions) {
  let look = 0;
  return readings.flatMap(({ model, curves }) => {
    if (!curves.length) look++; // so that the others keep their looks
    return curves.map(({ hypothesis, p }, n) => ({
      name: hypothesis === charted ? model : `${model}: P(${hypothesis})`,
      description: (!n && new Map(descriptions).get(model)) || "",
      p,
      look: look++,
    }));
  });
}

/**
 * What a series says of an agent or, failing that, of the whole clip.
 * @param {Series} series
 * @param {Role} agent
 */
export const valuesOf = ({ p }, agent) => p[agent] ?? p[CLIP] ?? [];

/** @param {number | null | undefined} p */
export function probabilityCell(p) {
  const known = typeof p === "number";
  return element("td", { style: `--share: ${known ? p : 0}` }, known ? percent(p) : "–");
}

/**
 * @param {Shown<unknown>} shown
 * @param {string} hypothesis
 * @param {string} unit
 */
export function showPosteriors(shown, hypothesis, unit) {
  find("#charted", HTMLElement).hidden = !shown.series.length;
  find("#observers", HTMLElement).hidden = shown.series.length > 0; // the table describes them
  if (!shown.series.length) return;
  const title = `Chance that ${NAMES[shown.agent]} is ${hypothesis}ing`;
  find("#chart-title", HTMLElement).textContent = title;
  drawChart(shown, unit);
  fillTable(shown, unit);
}

/**
 * @param {Shown<unknown>} shown
 * @param {string} unit
 */
function drawChart({ series, agent, step, reply: { steps } }, unit) {
  const chart = find("#chart", SVGElement);
  const right = chart.clientWidth - MARGIN;
  /** @param {number} at */
  const x = (at) => LEFT + ((right - LEFT) * at) / steps;
  /** @param {number} p */
  const y = (p) => BOTTOM - (BOTTOM - TOP) * p;

  const shapes = [0, 0.5, 1].flatMap((p) => [
    shape("line", { x1: LEFT, x2: right, y1: y(p), y2: y(p) }),
    shape("text", { x: LEFT - 6, y: y(p) + 4, "text-anchor": "end" }, percent(p)),
  ]);
  for (let at = 0; at <= steps; at += Math.ceil((40 * steps) / Math.max(right - LEFT, 40))) {
    const label = at ? String(at) : `${unit} 0`;
    shapes.push(shape("text", { x: x(at), y: BOTTOM + 18, "text-anchor": "middle" }, label));
  }
  shapes.push(shape("line", { x1: x(step), x2: x(step), y1: TOP, y2: BOTTOM }));
  for (const each of series) {
    const values = valuesOf(each, agent);
    const points = values.map((p, at) => (p === null ? "" : `${x(at)},${y(p)}`));
    const [now, known] = [values[step], points.filter(Boolean)];
    // A model that judges only the end has a point, and no line.
    const dot = typeof now === "number" ? points[step] : known.length === 1 && known[0];
    const [cx, cy] = dot ? dot.split(",") : [];
    const curve = [
      shape("polyline", { points: points.slice(0, step + 1).join(" ") }),
      shape("polyline", { points: points.slice(step).join(" "), class: "later" }),
      dot ? shape("circle", { cx, cy, r: 3.5 }) : "",
    ];
    shapes.push(shape("g", { ...stroke(each), "data-series": each.name }, ...curve));
  }
  chart.setAttribute("height", String(HEIGHT));
  chart.replaceChildren(...shapes);
}

/**
 * @param {Shown<unknown>} shown
 * @param {string} unit
 */
function fillTable({ series, step }, unit) {
  const judged = [...ROLES, CLIP].filter((whose) => series.some(({ p }) => whose in p));
  const heads = judged.map((whose) => {
    const name = NAMES[/** @type {Role} */ (whose)];
    const label = name ? element("span", { class: `agent ${name.toLowerCase()}` }, name) : "Clip";
    return element("th", { scope: "col" }, label);
  });
  const rows = series.map((each) => {
    const line = shape("polyline", { points: "0,5 22,5" });
    const key = shape(
      "svg",
      { ...stroke(each), width: 22, height: 10, "aria-hidden": "true" },
      line,
    );
    const about = each.description && element("span", { class: "hint" }, ` ${each.description}`);
    const cells = judged.map((whose) => probabilityCell(each.p[whose]?.[step]));
    const name = element("th", { scope: "row" }, key, each.name, about);
    return element("tr", { "data-series": each.name }, name, ...cells);
  });
  const corner = element("th", { scope: "col" }, moment(step, unit));
  find("#posteriors", HTMLElement).replaceChildren(
    element("thead", {}, element("tr", {}, corner, ...heads)),
    element("tbody", {}, ...rows),
  );
}

/**
 * Say which models have no curve, and why.
 * @param {Reading[]} readings
 */
export function showAbsent(readings) {
  const reasons = new Set(readings.map(({ refusal }) => refusal).filter(Boolean));
  const refusals = [...reasons].map((reason) => {
    const models = readings.filter(({ refusal }) => refusal === reason).map(({ model }) => model);
    const names = new Intl.ListFormat("en-GB").format(models);
    const why = reason.replace(/\bagent ([ab])\b/g, (_, /** @type {Role} */ role) => NAMES[role]);
    const words = `${names} cannot read this drawing: ${why} You can still save it and run it.`;
    return element("p", { class: "message" }, words);
  });
  const failures = readings
    .filter(({ failure }) => failure)
    .map(({ failure }) => element("p", { class: "message error" }, failure));
  find("#absent", HTMLElement).replaceChildren(...refusals, ...failures);
}
