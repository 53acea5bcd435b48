/** The maze editor. */

import { drawAgents, drawMaze } from "../../stimuli/mazes.js";
import { surfaceOf } from "../../stimuli/surface.js";
import { element, embedded, find } from "../../web/dom.js";
import { drawPath } from "../board.js";
import { same } from "../edits.js";
import { BELIEF_LOOK } from "../posteriors.js";
import { NAMES, ROLES } from "../words.js";
import { openWorkbench } from "../workbench.js";
import { isWall, resized } from "./drawing.js";
import { showGoal } from "./goals.js";
import { story } from "./story.js";
import { mazeTools } from "./tools.js";

/** @import { Kind, Shown } from "../types.js" */
/** @import { Drawing } from "./types.js" */

const start = embedded("start");

/** @type {Kind<Drawing>} */
const mazes = {
  open: ({ rows, a, b }) => ({ rows, a, b }),
  entry: (drawing) => drawing,
  size: ({ rows }) => [rows.length, rows[0].length],
  steps: ({ a, b }) => Math.max(a.length, b.length, 1) - 1,
  unit: () => "step",
  tools: ({ edits }) => mazeTools(edits, start.maxSteps),
  settings: {
    height: {
      get: ({ rows }) => rows.length,
      set: (drawing, height) => resized(drawing, height, drawing.rows[0].length),
    },
    width: {
      get: ({ rows }) => rows[0].length,
      set: (drawing, width) => resized(drawing, drawing.rows.length, width),
    },
  },

  draw(canvas, drawing, time) {
    const surface = surfaceOf(canvas);
    const layout = drawMaze(surface, drawing.rows);
    for (const role of ROLES) drawPath(surface.context, layout, drawing[role], role, 0.1);
    drawAgents(surface.context, layout, [drawing.a, drawing.b], time);
    return layout;
  },

  describe(drawing, square) {
    const visitors = ROLES.flatMap((role) =>
      drawing[role].flatMap((visited, step) =>
        same(visited, square) ? [`${NAMES[role]}’s ${step ? `step ${step}` : "start"}`] : [],
      ),
    );
    return [isWall(drawing, square) ? "wall" : "free", ...visitors];
  },

  marks: (drawing, faults) => faults.map(({ agent = "a", step }) => drawing[agent][step]),

  notes(drawing, reply) {
    const [red, green] = [drawing.a.length - 1, drawing.b.length - 1];
    const notes = [];
    if (red !== green && Math.min(red, green) >= 0) {
      notes.push(`Saving needs equal steps: Red has ${red} and Green ${green}.`);
    }
    if (reply.readings.some(({ curves }) => curves.length) && reply.steps < Math.max(red, green)) {
      notes.push(`The models read only up to step ${reply.steps}.`);
    }
    return notes;
  },

  moreSeries({ models }) {
    const [a, b] = models?.L2.p_believes_approach ?? [];
    const description = "The chance, under L2, that the agent takes the other to be approaching.";
    return a ? [{ name: "L2’s belief", description, p: { a, b }, look: BELIEF_LOOK }] : [];
  },

  show: showReasoning,
};

/** @param {Shown<Drawing>} shown */
function showReasoning({ drawing, reply: { models, steps }, agent: role, step }) {
  const model = find("[name=model]:checked", HTMLInputElement).value;
  for (const words of document.querySelectorAll("#introduction [data-model]")) {
    words.toggleAttribute("hidden", words.getAttribute("data-model") !== model);
  }
  find("#maps", HTMLElement).hidden = !models;
  if (!models) return;
  const [agent, { moves, traits: descriptions }] = [ROLES.indexOf(role), start];
  const view = { drawing, models, model, agent, step, steps, moves, descriptions };
  const sentences = story(view).map((sentence) => element("p", {}, sentence));
  find("#story", HTMLElement).replaceChildren(...sentences);
  showGoal(view, 0);
  showGoal(view, 1);
}

openWorkbench(start, mazes);
