/** The editor of box-world episodes. */

import { openBoxes } from "../../stimuli/boxes.js";
import { drawGrid } from "../../stimuli/grid.js";
import { surfaceOf } from "../../stimuli/surface.js";
import { embedded } from "../../web/dom.js";
import { request } from "../../web/http.js";
import { drawPath } from "../board.js";
import { same } from "../edits.js";
import { direction, NAMES, ROLES } from "../words.js";
import { openWorkbench } from "../workbench.js";
import { framesOf, fromEntry, lastFrame, resized, toEntry, toScene } from "./drawing.js";
import { moveTool, unitOf } from "./moves.js";
import { boxTool, hasWall, startTool, wallBeside, wallTool } from "./room.js";
import { showSteps } from "./steps.js";

/** @import { Square } from "../../stimuli/types.js" */
/** @import { Kind } from "../types.js" */
/** @import { Drawing } from "./drawing.js" */

/** @type {Square[]} */
const SIDES = [
  [-1, 0],
  [0, 1],
  [1, 0],
  [0, -1],
];
const start = embedded("start");

/** @param {Drawing} drawing */
const check = (drawing) => request("POST", start.checkUrl, toEntry(drawing));

/** @type {Kind<Drawing>} */
const boxes = {
  open: fromEntry,
  entry: toEntry,
  size: ({ rows, columns }) => [rows, columns],
  steps: lastFrame,
  unit: unitOf,
  tools: (bench) => ({
    walls: wallTool(bench),
    boxes: boxTool(bench, start.maxBoxes),
    start: startTool(bench),
    a: moveTool(bench, "a", check),
    b: moveTool(bench, "b", check),
  }),
  settings: {
    height: { get: ({ rows }) => rows, set: (old, rows) => resized(old, rows, old.columns) },
    width: {
      get: ({ columns }) => columns,
      set: (old, columns) => resized(old, old.rows, columns),
    },
    deadline: {
      get: ({ steps_allowed }) => steps_allowed,
      set: (old, steps_allowed) => ({ ...old, steps_allowed }),
    },
    turns: { get: ({ turns }) => turns, set: (old, turns) => ({ ...old, turns }) },
  },

  draw(canvas, drawing, time) {
    const [surface, scene] = [surfaceOf(canvas), toScene(drawing)];
    const [clip, { rows, columns }] = [openBoxes(scene), drawing];
    // The clip's shape says how much room it leaves below the grid, and so where the squares are.
    const layout = drawGrid(surface, rows, columns, columns / clip.aspect - rows);
    clip.draw(surface, Math.min(time, clip.length), {});
    ROLES.forEach((role, look) => {
      drawPath(surface.context, layout, scene.paths[look], role, 0.05);
    });
    return layout;
  },

  describe(drawing, square, time) {
    const frame = framesOf(drawing)[time];
    const walled = SIDES.filter((way) => hasWall(drawing, wallBeside(square, way)));
    return [
      ...ROLES.filter((role) => same(frame[role], square)).map((role) => NAMES[role]),
      ...frame.boxes.filter((box) => same(box, square)).map(() => "box"),
      ...(same(drawing.target, square) ? ["star"] : []),
      ...walled.map((way) => `wall ${direction(way)}`),
    ];
  },

  show: showSteps,
};

openWorkbench(start, boxes);
