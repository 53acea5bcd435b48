/** The box world: walls between squares, a target, boxes, and the steps that are left. */

import { centre, drawGrid, positionAt } from "./grid.js";
import { drawMark, LOOKS, star } from "./looks.js";
import { INK } from "./surface.js";

/** @import { Layout } from "./grid.js" */
/** @import { BoxScene, Clip, Point, Surface } from "./types.js" */

/** Radii and thicknesses, in squares. */
const [AGENT, TRAIL, BOX, TARGET, WALL, ARM] = [0.34, 0.08, 0.37, 0.35, 0.12, 0.16];
/** The height of the strip that counts the steps, as a share of the grid's longer side. */
const FOOTER = 0.11;

/**
 * @param {BoxScene} scene
 * @returns {Clip}
 */
export function openBoxes(scene) {
  const { rows, columns } = scene.background;
  const footer = FOOTER * Math.max(rows, columns);
  const length = scene.boxes.length - 1;
  return {
    unit: "step",
    length,
    aspect: columns / (rows + footer),
    draw(surface, time, { labels }) {
      const layout = drawGrid(surface, rows, columns, footer);
      drawWorld(surface.context, layout, scene, time);
      const left = scene.steps_left[Math.ceil(time)];
      const words = (labels?.steps_left ?? "Steps left: {steps}").replace("{steps}", `${left}`);
      drawCounter(surface, layout, scene, footer * layout.size, words, left);
    },
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {BoxScene} scene
 * @param {number} time
 */
function drawWorld(context, layout, scene, time) {
  const { background, paths, boxes, held, mover, seeker } = scene;
  const { size } = layout;
  const [targetX, targetY] = centre(layout, background.target);
  // The tint still shows when an agent or a box covers the star.
  context.fillStyle = "#fdeeb5";
  context.fillRect(targetX - size / 2, targetY - size / 2, size, size);
  drawMark(context, { fill: "#ffc400", shape: star }, [targetX, targetY], TARGET * size);
  paths.forEach((path, look) => {
    for (const square of path.slice(0, Math.ceil(time))) {
      drawMark(context, LOOKS[look], centre(layout, square), TRAIL * size);
    }
  });

  const agents = paths.map((path) => centre(layout, positionAt(path, time)));
  boxes[0].forEach((_, box) => {
    const path = boxes.map((frame) => frame[box]);
    const point = centre(layout, positionAt(path, time));
    drawBox(context, point, BOX * size);
    const [before, after] = [Math.floor(time), Math.ceil(time)].map((n) => +(held[n] === box));
    const grip = before + (after - before) * (time % 1);
    if (grip) drawArm(context, agents[mover], point, grip, ARM * size, LOOKS[mover].fill);
  });

  context.save();
  context.beginPath();
  context.rect(layout.left, layout.top, background.columns * size, background.rows * size);
  context.clip();
  context.fillStyle = INK;
  for (const [one, other] of background.walls) {
    const [x, y] = centre(layout, positionAt([one, other], 0.5));
    const sides = [WALL * size, (1 + WALL) * size];
    const [width, height] = one[0] === other[0] ? sides : sides.reverse();
    context.fillRect(x - width / 2, y - height / 2, width, height);
  }
  context.restore();
  for (const look of [mover, seeker].sort()) {
    drawMark(context, LOOKS[look], agents[look], AGENT * size);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} point
 * @param {number} half of its side
 */
function drawBox(context, [x, y], half) {
  context.fillStyle = "#dcb985";
  context.fillRect(x - half, y - half, 2 * half, 2 * half);
  context.beginPath();
  context.rect(x - half, y - half, 2 * half, 2 * half);
  for (const slant of [-half, half]) {
    context.moveTo(x - half, y - slant);
    context.lineTo(x + half, y + slant);
  }
  context.strokeStyle = "#7a5522";
  context.lineWidth = half / 9;
  context.stroke();
}

/**
 * An arm from an agent to the box that it holds.
 * @param {CanvasRenderingContext2D} context
 * @param {Point} from
 * @param {Point} to
 * @param {number} reach from 0 to 1, while it takes hold or lets go
 * @param {number} width
 * @param {string} fill
 */
function drawArm(context, from, to, reach, width, fill) {
  const hand = positionAt([from, to], reach);
  context.beginPath();
  context.moveTo(...from);
  context.lineTo(...hand);
  context.strokeStyle = fill;
  context.lineWidth = width;
  context.stroke();
  drawMark(context, { ...LOOKS[0], fill }, hand, width);
}

/**
 * The steps that are left, in words and as a bar with a piece for each.
 * @param {Surface} surface
 * @param {Layout} layout
 * @param {BoxScene} scene
 * @param {number} height
 * @param {string} words
 * @param {number} steps
 */
function drawCounter({ context }, { size, left, top }, scene, height, words, steps) {
  const { rows, columns, steps_allowed } = scene.background;
  const [y, width] = [top + rows * size, columns * size];
  const piece = width / steps_allowed;
  const gap = Math.min(0.08 * height, piece / 4);
  for (let n = 0; n < steps_allowed; n++) {
    context.fillStyle = n < steps ? LOOKS[scene.seeker].fill : "#d3d6dd";
    context.fillRect(left + n * piece + gap / 2, y + 0.2 * height, piece - gap, 0.18 * height);
  }
  context.font = `600 ${0.36 * height}px Inter, system-ui, sans-serif`;
  context.textAlign = "center";
  context.fillStyle = INK;
  context.fillText(words, left + width / 2, y + 0.85 * height);
}
