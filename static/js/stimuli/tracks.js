/** Agents that move freely in an arena, as in a recording. */

import { drawMark, LOOKS } from "./looks.js";
import { borderOf, drawFloor, fit } from "./surface.js";

/** @import { Clip, Point, TrackScene } from "./types.js" */

/** An agent's radius, and the floor around the arena, as shares of the arena's longer side. */
const [AGENT, MARGIN] = [0.022, 0.03];

/**
 * @param {TrackScene} scene
 * @returns {Clip}
 */
export function openTracks({ background: [across, down], paths, fps }) {
  const longer = Math.max(across, down);
  const margin = MARGIN * longer;
  const aspect = (across + 2 * margin) / (down + 2 * margin);
  return {
    unit: "second",
    length: (Math.max(...paths.map((path) => path.length)) - 1) / fps,
    aspect,
    draw(surface, seconds, { trails }) {
      const [{ context }, floor] = [surface, fit(surface, aspect, borderOf(surface))];
      const scale = floor.width / (across + 2 * margin);
      const radius = AGENT * longer * scale;
      /** @type {(point: Point) => Point} */
      const place = ([x, y]) => [
        floor.left + (x + margin) * scale,
        floor.top + (y + margin) * scale,
      ];
      // Rounding must not put a time that is on a frame just before it.
      const frame = Math.round(seconds * fps * 1e6) / 1e6;
      drawFloor(surface, floor);
      paths.forEach((path, look) => {
        const trail = trails ? path.slice(0, frame + 1).map((point) => point && place(point)) : [];
        drawTrail(context, trail, `${LOOKS[look].fill}80`, radius / 3);
      });
      paths.forEach((path, look) => {
        const point = pointAt(path, frame);
        if (point) drawMark(context, LOOKS[look], place(point), radius);
      });
    },
  };
}

/**
 * Where an agent is in a frame, which may be fractional. It never glides across a gap.
 * @param {(Point | null)[]} path
 * @param {number} frame
 * @returns {Point | null} null while it is out of view
 */
export function pointAt(path, frame) {
  const [from, to, share] = [path[Math.floor(frame)], path[Math.ceil(frame)], frame % 1];
  if (!from || !to) return from ?? null;
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {(Point | null)[]} points
 * @param {string} colour
 * @param {number} width
 */
function drawTrail(context, points, colour, width) {
  context.save();
  context.beginPath();
  points.forEach((point, n) => {
    if (point) context[points[n - 1] ? "lineTo" : "moveTo"](...point);
  });
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
  context.stroke();
  context.restore();
}
