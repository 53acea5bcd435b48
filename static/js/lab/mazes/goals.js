/** What the agent would do under one goal: its value map and its next move. */

import { centre } from "../../stimuli/grid.js";
import { drawAgents, drawMaze } from "../../stimuli/mazes.js";
import { surfaceOf } from "../../stimuli/surface.js";
import { element, find } from "../../web/dom.js";
import { trace } from "../board.js";
import { direction, NAMES, percent, ROLES } from "../words.js";
import { moveTaken, route } from "./story.js";

/** @import { View } from "./types.js" */

const GOALS = ["approaching", "avoiding"];
const ARROWS = ["↖↑↗", "← →", "↙↓↘"];

/** @param {number} share of the way from a map's lowest value to its highest */
const shade = (share) => `hsl(${215 + 17 * share} 78% ${98 - 40 * share ** 1.5}%)`;

/**
 * @param {View} view
 * @param {number} goal
 */
export function showGoal(view, goal) {
  const figure = find(`#goal-${goal}`, HTMLElement);
  const { models, model, agent, step } = view;
  const title = `If ${NAMES[ROLES[agent]]} is ${GOALS[goal]}`;
  find("figcaption", HTMLElement, figure).textContent = title;
  drawValues(find("canvas", HTMLCanvasElement, figure), view, goal);

  const taken = moveTaken(view, step);
  const cells = view.moves.map(([down, right], move) => {
    const p = models[model].moves[agent][step][goal][move];
    const label = `${direction([down, right])} ${percent(p)}${move === taken ? ", taken" : ""}`;
    const attributes = {
      role: "listitem",
      class: move === taken && "taken",
      title: label,
      "aria-label": label,
      style: `grid-area: ${down + 2} / ${right + 2}; --share: ${p}`,
    };
    const arrow = element("span", {}, ARROWS[down + 1][right + 1]);
    return element("div", attributes, arrow, p ? percent(p) : "0");
  });
  find(".compass", HTMLElement, figure).replaceChildren(...cells);

  const stops = [0, 0.25, 0.5, 0.75, 1].map(shade).join();
  find(".scale", HTMLElement, figure).style.background = `linear-gradient(90deg, ${stops})`;
  figure.querySelectorAll(".ends span").forEach((end, n) => {
    end.textContent = models[model].value_ranges[agent][step][goal][n].toFixed(1);
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 * @param {number} goal
 */
function drawValues(canvas, view, goal) {
  const { drawing, models, model, agent, step, steps } = view;
  const surface = surfaceOf(canvas);
  const [{ context }, layout] = [surface, drawMaze(surface, drawing.rows)];
  const { size, left, top } = layout;
  const [height, width] = [drawing.rows.length, drawing.rows[0].length];
  const shades = atob(models[model].shades);
  const first = ((agent * (steps + 1) + step) * GOALS.length + goal) * height * width;
  for (let n = 0; n < height * width; n++) {
    const level = shades.charCodeAt(first + n);
    if (!level) continue;
    context.fillStyle = shade((level - 1) / 254);
    context.fillRect(left + (n % width) * size, top + Math.floor(n / width) * size, size, size);
  }

  const here = drawing[ROLES[agent]][step];
  const way = [here, ...route(view, step, goal)];
  const end = way[way.length - 1];
  const thickness = 2 * devicePixelRatio;
  context.setLineDash([2 * thickness, 1.5 * thickness]);
  trace(context, layout, way, "#1d2433", thickness / size);
  context.setLineDash([]);
  context.beginPath();
  context.arc(...centre(layout, end), 2 * thickness, 0, 2 * Math.PI);
  context.fillStyle = "#fff";
  context.fill();
  context.stroke();
  drawAgents(context, layout, [drawing.a, drawing.b], step);
  canvas.ariaLabel = `Value map. From [${here.join(", ")}] it leads to [${end.join(", ")}].`;
}
