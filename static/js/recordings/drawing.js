/** The pitch and the timeline. */

/** @import { Moment, Player, Point } from "./types.js" */

const [APPROACH, AVOID, ROLE, INK] = ["#d1401f", "#1f6fd0", "#e0a400", "#1d2433"];
const FONT = "600 12px Inter, system-ui, sans-serif";
const MARGIN = 26;
const MOST_NAMED = 30;
export const NAME_WIDTH = 72;

/**
 * A cleared context whose units are CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.lineCap = pen.lineJoin = "round";
  return { pen, width, height };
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
 * @param {CanvasRenderingContext2D} pen
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} width
 * @param {number[]} [dashes]
 */
function line(pen, points, colour, width, dashes = []) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  [pen.strokeStyle, pen.lineWidth] = [colour, width];
  pen.setLineDash(dashes);
  pen.stroke();
}

/**
 * An approach is a solid arrow up to the target. An avoidance is a dashed arrow from the target
 * through the one who flees.
 * @param {CanvasRenderingContext2D} pen
 * @param {Point} agent
 * @param {Point} target
 * @param {boolean} approaches
 * @param {number} radius
 */
function arrow(pen, [x, y], [targetX, targetY], approaches, radius) {
  const distance = Math.hypot(targetX - x, targetY - y);
  const angle = Math.atan2(targetY - y, targetX - x) + (approaches ? 0 : Math.PI);
  /** @type {(length: number, side?: number) => Point} */
  const along = (length, side = 0) => [
    x + length * Math.cos(angle) - side * Math.sin(angle),
    y + length * Math.sin(angle) + side * Math.cos(angle),
  ];
  const tip = approaches ? Math.max(distance - radius - 4, radius + 8) : radius + 24;
  const colour = approaches ? APPROACH : AVOID;
  if (!approaches) line(pen, [along(-distance), along(0)], colour, 1, [3, 5]);
  line(pen, [along(0), along(tip)], colour, 2.5);
  line(pen, [along(tip - 8, 5), along(tip), along(tip - 8, -5)], colour, 2.5);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Player} player
 * @param {Moment} moment
 * @param {number | undefined} holder the object that has the role
 * @param {boolean} flipped
 */
export function drawPitch(canvas, player, { trails, relations }, holder, flipped) {
  const { pen, width, height } = blank(canvas);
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
  pen.fillStyle = "#fff";
  pen.fillRect(left, top, scale * across, scale * down);
  pen.globalAlpha = 0.3;
  for (const [object, trail] of placed) line(pen, trail, colourOf(player, object), 2);
  for (const [agent, target, sign, , , confidence] of relations) {
    const [from, to] = [placed.get(agent), placed.get(target)];
    pen.globalAlpha = 0.25 + 0.75 * confidence;
    if (from && to) arrow(pen, from[0], to[0], sign > 0, radius);
  }
  pen.globalAlpha = 1;
  pen.setLineDash([]);
  pen.textAlign = "center";
  for (const [object, [[x, y]]] of placed) {
    const [isBall, colour] = [object === player.ball, colourOf(player, object)];
    pen.beginPath();
    pen.arc(x, y, isBall ? 5 : radius + (object === holder ? 2 : 0), 0, 2 * Math.PI);
    pen.fillStyle = isBall ? "#fff" : colour;
    pen.strokeStyle = isBall ? INK : object === holder ? ROLE : "#fff";
    pen.lineWidth = object === holder ? 4 : 1.5;
    pen.fill();
    pen.stroke();
    if (placed.size > MOST_NAMED && !relations.some(([agent]) => agent === object)) continue;
    const [name, nameY] = [shortened(player.names[object], 18), y + (isBall ? 19 : -radius - 7)];
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [colour, "#fffd", 3];
    pen.strokeText(name, x, nameY);
    pen.fillText(name, x, nameY);
  }
}

/**
 * A row for each object. Approaches fill its height and avoidances half, so colour is not needed.
 * @param {HTMLCanvasElement} canvas
 * @param {Player} player
 */
export function drawTimeline(canvas, player) {
  const { pen, width, height } = blank(canvas);
  const [rowHeight, length] = [height / player.timeline.length, width - NAME_WIDTH];
  pen.font = FONT.replace("12", String(Math.min(12, Math.floor(rowHeight))));
  pen.textBaseline = "middle";
  for (const [row, { object, bins }] of player.timeline.entries()) {
    /** @type {(colour: string, from: number, to: number, top: number, bottom: number) => void} */
    const bar = (colour, from, to, top, bottom) => {
      pen.fillStyle = colour;
      const [x, y] = [NAME_WIDTH + length * from, (row + top) * rowHeight];
      pen.fillRect(x, y, length * (to - from), (bottom - top) * rowHeight);
    };
    bar("#f1f0ec", 0, 1, 0.05, 0.95);
    for (const { 0: run, index } of bins.matchAll(/a+|v+/g)) {
      const [from, to] = [index / bins.length, (index + run.length) / bins.length];
      if (run[0] === "a") bar(APPROACH, from, to, 0.05, 0.75);
      else bar(AVOID, from, to, 0.4, 0.75);
    }
    for (const [holder, start, end] of player.spells) {
      if (holder === object) bar(ROLE, start / player.duration, end / player.duration, 0.75, 0.95);
    }
    pen.fillStyle = colourOf(player, object);
    pen.fillText(shortened(player.names[object], 10), 0, (row + 0.5) * rowHeight, NAME_WIDTH - 6);
  }
}
