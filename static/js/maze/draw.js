/** Drawing a maze with two agents and their trails. */

/**
 * @typedef {[number, number]} Square row and column
 * @typedef {"red" | "green"} Colour
 * @typedef {{rows: string[], red: Square[], green: Square[]}} Clip
 * @typedef {{size: number, left: number, top: number}} Layout a square's side, and the maze's
 *   corner, in canvas pixels
 */

/** @type {Colour[]} */
export const COLOURS = ["red", "green"];
const FILLS = { red: "#b92a10", green: "#22bd9a" };
const INK = "#1d2433";

/**
 * Where an agent is after a number of steps, which may be fractional.
 * @param {Square[]} path
 * @param {number} steps
 * @returns {Square}
 */
export function positionAt(path, steps) {
  const clamped = Math.min(Math.max(steps, 0), path.length - 1);
  const [from, to] = [path[Math.floor(clamped)], path[Math.ceil(clamped)]];
  const share = clamped % 1;
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}

/**
 * @param {Layout} layout
 * @param {Square} square
 * @returns {[number, number]} x and y
 */
export function centre({ size, left, top }, [row, column]) {
  return [left + (column + 0.5) * size, top + (row + 0.5) * size];
}

/**
 * Draw the walls and grid, as large as the canvas allows, on whole device pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {string[]} rows
 * @returns {{context: CanvasRenderingContext2D, layout: Layout}}
 */
export function drawMaze(canvas, rows) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const border = Math.round(2 * devicePixelRatio);
  const [down, across] = [rows.length, rows[0].length];
  const room = Math.min((width - 2 * border) / across, (height - 2 * border) / down);
  const size = Math.max(1, Math.floor(room));
  const left = Math.floor((width - across * size) / 2);
  const top = Math.floor((height - down * size) / 2);

  context.clearRect(0, 0, width, height);
  context.fillStyle = INK;
  context.fillRect(
    left - border,
    top - border,
    across * size + 2 * border,
    down * size + 2 * border,
  );
  context.fillStyle = "#fff";
  context.fillRect(left, top, across * size, down * size);
  context.fillStyle = "#ebecef";
  for (let n = 1; n < across; n++) context.fillRect(left + n * size, top, 1, down * size);
  for (let n = 1; n < down; n++) context.fillRect(left, top + n * size, across * size, 1);
  context.fillStyle = INK;
  rows.forEach((row, r) => {
    for (const wall of row.matchAll(/#+/g)) {
      context.fillRect(left + wall.index * size, top + r * size, wall[0].length * size, size);
    }
  });
  return { context, layout: { size, left, top } };
}

/**
 * Draw both agents, and a small mark on each square that they have left.
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Clip} clip
 * @param {number} steps
 */
export function drawAgents(context, layout, clip, steps) {
  for (const colour of COLOURS) {
    for (const square of clip[colour].slice(0, Math.ceil(steps))) {
      drawMark(context, layout, colour, square, 0.17);
    }
  }
  // The diamond is the narrower, so the disc shows around it when they share a square.
  for (const colour of COLOURS) {
    if (clip[colour].length) {
      drawMark(context, layout, colour, positionAt(clip[colour], steps), 0.44);
    }
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Clip} clip
 * @param {number} steps
 */
export function drawClip(canvas, clip, steps) {
  const { context, layout } = drawMaze(canvas, clip.rows);
  drawAgents(context, layout, clip, steps);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Layout} layout
 * @param {Colour} colour
 * @param {Square} square
 * @param {number} radius in squares
 */
function drawMark(context, layout, colour, square, radius) {
  const [x, y] = centre(layout, square);
  const { size } = layout;
  context.beginPath();
  if (colour === "red") {
    context.arc(x, y, radius * size, 0, 2 * Math.PI);
  } else {
    const reach = 1.15 * radius * size;
    context.moveTo(x, y - reach);
    context.lineTo(x + reach, y);
    context.lineTo(x, y + reach);
    context.lineTo(x - reach, y);
    context.closePath();
  }
  context.fillStyle = FILLS[colour];
  context.fill();
  context.strokeStyle = INK;
  context.lineWidth = Math.max(0.5, (radius * size) / 10);
  context.stroke();
}
