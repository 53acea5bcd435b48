/** The arena and the timeline. */

/** @import { Action, Moment, Player, Point } from "./types.js" */

const [ROLE, INK] = ["#e0a400", "#1d2433"];
/**
 * Each mark's colour, as in the key in recordings.css, and its top and bottom within a row.
 * @satisfies {Record<string, [string, number, number]>}
 */
const MARKS = {
  nothing: ["#f1f0ec", 0.05, 0.95],
  chase: ["#a81d08", 0.05, 0.75],
  follow: ["#0b7a5c", 0.05, 0.5],
  approach: ["#e8784d", 0.25, 0.75],
  avoid: ["#1f6fd0", 0.45, 0.75],
  rest: ["#8a92a3", 0.55, 0.68],
  absent: ["#fff", 0.12, 0.88],
  role: [ROLE, 0.75, 0.95],
  defined: ["#8a3fb5", 0.15, 0.85],
  scored: [INK, 0.15, 0.85],
};
const LETTERS = /** @type {const} */ ({
  a: "approach",
  v: "avoid",
  c: "chase",
  f: "follow",
  r: "rest",
  x: "absent",
});
const FONT = "600 12px Inter, system-ui, sans-serif";
const MARGIN = 26;
const MAX_NAMED = 30;

/**
 * A cleared context whose units are CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function clearedContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = FONT;
  context.lineCap = context.lineJoin = "round";
  return { context, width, height };
}

/**
 * @param {Player} player
 * @param {number} object
 */
const colourOf = ({ colours }, object) => colours[object % colours.length];

/**
 * @param {string} name
 * @param {number} longest
 */
const shortened = (name, longest) => (name.length > longest ? `…${name.slice(1 - longest)}` : name);

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} width
 * @param {number[]} [dashes]
 */
function line(context, points, colour, width, dashes = []) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  [context.strokeStyle, context.lineWidth] = [colour, width];
  context.setLineDash(dashes);
  context.stroke();
}

/**
 * An approach is an arrow up to the target: thick for a chase, and dotted for following. An
 * avoidance is a dashed arrow from the target through the one who flees.
 * @param {CanvasRenderingContext2D} context
 * @param {Point} agent
 * @param {Point} target
 * @param {Action["kind"]} kind
 * @param {number} radius
 */
function arrow(context, [x, y], [targetX, targetY], kind, radius) {
  const approaches = kind !== "avoid";
  const distance = Math.hypot(targetX - x, targetY - y);
  const angle = Math.atan2(targetY - y, targetX - x) + (approaches ? 0 : Math.PI);
  /** @type {(length: number, side?: number) => Point} */
  const along = (length, side = 0) => [
    x + length * Math.cos(angle) - side * Math.sin(angle),
    y + length * Math.sin(angle) + side * Math.cos(angle),
  ];
  const tip = approaches ? Math.max(distance - radius - 4, radius + 8) : radius + 24;
  const [[colour], width] = [MARKS[kind], kind === "chase" ? 4 : 2.5];
  if (!approaches) line(context, [along(-distance), along(0)], colour, 1, [3, 5]);
  line(context, [along(0), along(tip)], colour, width, kind === "follow" ? [1, 6] : []);
  line(context, [along(tip - 8, 5), along(tip), along(tip - 8, -5)], colour, width);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Player} player
 * @param {Moment} moment
 * @param {number | undefined} holder the object that has the role
 * @param {boolean} flipped
 */
export function drawArena(canvas, player, { trails, actions }, holder, flipped) {
  const { context, width, height } = clearedContext(canvas);
  const [across, down] = player.size;
  const scale = Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down);
  /** @type {(point: Point) => Point} */
  const place = ([x, y]) => [
    width / 2 + scale * (x - across / 2),
    height / 2 + scale * (y - down / 2) * (flipped ? -1 : 1),
  ];
  const placed = new Map([...trails].map(([object, trail]) => [object, trail.map(place)]));
  const radius = placed.size > 12 ? 5 : 8;

  const [left, top] = [(width - scale * across) / 2, (height - scale * down) / 2];
  context.fillStyle = "#fff";
  context.fillRect(left, top, scale * across, scale * down);
  context.globalAlpha = 0.3;
  for (const [object, trail] of placed) line(context, trail, colourOf(player, object), 2);
  for (const { agent, target, kind, confidence } of actions) {
    const [from, to] = [placed.get(agent), placed.get(target)];
    context.globalAlpha = 0.25 + 0.75 * confidence;
    if (from && to) arrow(context, from[0], to[0], kind, radius);
  }
  context.globalAlpha = 1;
  context.setLineDash([]);
  context.textAlign = "center";
  for (const [object, [[x, y]]] of placed) {
    const [isBall, colour] = [object === player.ball, colourOf(player, object)];
    context.beginPath();
    context.arc(x, y, isBall ? 5 : radius + (object === holder ? 2 : 0), 0, 2 * Math.PI);
    context.fillStyle = isBall ? "#fff" : colour;
    context.strokeStyle = isBall ? INK : object === holder ? ROLE : "#fff";
    context.lineWidth = object === holder ? 4 : 1.5;
    context.fill();
    context.stroke();
    if (placed.size > MAX_NAMED && !actions.some(({ agent }) => agent === object)) continue;
    const [name, nameY] = [shortened(player.names[object], 18), y + (isBall ? 19 : -radius - 7)];
    [context.fillStyle, context.strokeStyle, context.lineWidth] = [colour, "#fffd", 3];
    context.strokeText(name, x, nameY);
    context.fillText(name, x, nameY);
  }
}

/**
 * The width that the timeline leaves for its rows' names.
 * @param {Player} player
 */
export const nameWidth = ({ lanes }) => (lanes.length ? 132 : 72);

/**
 * A row for each object, then the lanes. The marks differ in height, so colour is not needed.
 * @param {HTMLCanvasElement} canvas
 * @param {Player} player
 */
export function drawTimeline(canvas, player) {
  const { context, width, height } = clearedContext(canvas);
  const { timeline, lanes, duration } = player;
  const [left, rowHeight] = [nameWidth(player), height / (timeline.length + lanes.length)];
  context.font = FONT.replace("12", String(Math.min(12, Math.floor(rowHeight))));
  context.textBaseline = "middle";

  /** @type {(row: number, mark: keyof typeof MARKS, from: number, to: number) => void} */
  function bar(row, mark, from, to) {
    if (to < 0 || from > 1) return;
    const [colour, top, bottom] = MARKS[mark];
    const [start, end] = [Math.max(from, 0), to].map((share) => left + (width - left) * share);
    context.fillStyle = colour;
    // A brief bout in a long recording still gets a line that can be seen.
    context.fillRect(
      start,
      (row + top) * rowHeight,
      Math.max(end - start, 1),
      (bottom - top) * rowHeight,
    );
  }

  /** @type {(row: number, name: string, colour: string) => void} */
  function startRow(row, name, colour) {
    bar(row, "nothing", 0, 1);
    context.fillStyle = colour;
    context.fillText(shortened(name, Math.floor(left / 5.8)), 0, (row + 0.5) * rowHeight, left - 6);
  }

  for (const [row, { object, bins }] of timeline.entries()) {
    startRow(row, player.names[object], colourOf(player, object));
    for (const { 0: run, 1: letter, index } of bins.matchAll(/([^.])\1*/g)) {
      const mark = LETTERS[/** @type {keyof typeof LETTERS} */ (letter)];
      bar(row, mark, index / bins.length, (index + run.length) / bins.length);
    }
    for (const [holder, start, end] of player.spells) {
      if (holder === object) bar(row, "role", start / duration, end / duration);
    }
  }
  for (const [at, { kind, name, bouts }] of lanes.entries()) {
    const row = timeline.length + at;
    startRow(row, name, MARKS[kind][0]);
    for (const [start, end] of bouts) bar(row, kind, start / duration, end / duration);
  }
}
