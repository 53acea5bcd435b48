/** Many stimuli on one labelled sheet, two columns of a journal wide. */

import { Unplayable } from "../stimuli/media.js";
import { createPlayer } from "../stimuli/player.js";
import { INK } from "../stimuli/surface.js";
import { element } from "../web/dom.js";
import { pause } from "../web/http.js";
import { COLUMN_MM, dots, fitCanvas, PAGE_HEIGHT_MM, whitePaper } from "./stills.js";

/** @import { Card, Shown, Work } from "./types.js" */
/** @typedef {{columns: number, factors: boolean}} Arrangement */

const WIDTH = dots(2 * COLUMN_MM);
/** The type is 7 points high, as in the figures. */
const [GAP, LINE, TYPE] = [dots(2.5), dots(3.1), dots(2.47)];
/** With the width, this keeps a sheet within the largest canvas of any browser. */
const TALLEST = 7800;
const USUAL_COLUMNS = [3, 4, 5, 6, 7, 8];
const MUTED = "#586174";

/**
 * A picture fits in a square of `side`, so `rowHeight` is the most that a row can take.
 * @param {Card[]} cards
 * @param {Arrangement} arrangement
 */
function measure(cards, { columns, factors }) {
  const side = Math.floor((WIDTH + GAP) / columns - GAP);
  const lines = 1 + (factors ? Math.max(...cards.map((card) => card.factors.length)) : 0);
  const labelHeight = lines * LINE + GAP;
  return { side, labelHeight, rowHeight: side + labelHeight };
}

/**
 * Few columns, with which the set fits on a page. Full rows come first, since they tend to follow
 * the set's factors.
 * @param {Card[]} cards
 * @param {boolean} factors
 */
export function columnsToFit(cards, factors) {
  const fitting = USUAL_COLUMNS.filter((columns) => {
    const { rowHeight } = measure(cards, { columns, factors });
    return Math.ceil(cards.length / columns) * rowHeight <= dots(PAGE_HEIGHT_MM);
  });
  const even = fitting.find((columns) => cards.length % columns === 0);
  return even ?? fitting[0] ?? Math.max(...USUAL_COLUMNS);
}

/**
 * The cards of each sheet. There is only one, unless it would be too long to draw.
 * @param {Card[]} cards
 * @param {Arrangement} arrangement
 */
export function splitIntoSheets(cards, arrangement) {
  const size = arrangement.columns * Math.floor(TALLEST / measure(cards, arrangement).rowHeight);
  const length = Math.ceil(cards.length / size);
  return Array.from({ length }, (_, n) => cards.slice(n * size, (n + 1) * size));
}

/**
 * @param {Card[]} cards
 * @param {Arrangement} arrangement
 * @param {Shown} shown
 * @param {string} note printed at the foot, if there is one
 * @param {Work} work
 * @returns {Promise<HTMLCanvasElement>}
 */
export async function drawSheet(cards, arrangement, shown, note, { signal, report }) {
  const [{ columns }, { side, labelHeight }] = [arrangement, measure(cards, arrangement)];
  const pictures = [];
  for (const [n, card] of cards.entries()) {
    report(`Drawing ${n + 1} of ${cards.length}…`, n / cards.length);
    if (n % columns === 0) await pause(0); // lets the progress show, and Cancel be heard
    pictures.push(await poster(card, side, shown));
    signal.throwIfAborted();
  }
  const tallest = Math.max(...pictures.map((picture) => picture.height));
  const rowHeight = tallest + labelHeight;
  const bottom = Math.ceil(cards.length / columns) * rowHeight;
  const paper = whitePaper(WIDTH, note ? bottom + LINE : bottom - GAP);
  paper.textBaseline = "middle";
  for (const [n, { id, factors }] of cards.entries()) {
    const left = (n % columns) * (side + GAP);
    const foot = Math.floor(n / columns) * rowHeight + tallest;
    paper.drawImage(pictures[n], left, foot - pictures[n].height);
    [id, ...(arrangement.factors ? factors : [])].forEach((text, line) => {
      write(paper, text, left, foot + line * LINE, side, !line);
    });
  }
  write(paper, note, 0, bottom, WIDTH, false);
  return paper.canvas;
}

/**
 * @param {Card} card
 * @param {number} side
 * @param {Shown} shown
 */
async function poster({ id, scene }, side, shown) {
  const canvas = element("canvas");
  const player = createPlayer(canvas, scene, shown);
  try {
    fitCanvas(canvas, (await player.opened).aspect, side, side);
    await player.poster();
    return canvas;
  } catch (error) {
    throw error instanceof Unplayable ? new Error(`This browser cannot show “${id}”.`) : error;
  } finally {
    await player.close();
  }
}

/**
 * A line of text. One that is too long is narrowed a little, and then loses its middle, since ids
 * tend to differ at their ends.
 * @param {CanvasRenderingContext2D} paper
 * @param {string} text
 * @param {number} left
 * @param {number} top
 * @param {number} width
 * @param {boolean} isBold
 */
function write(paper, text, left, top, width, isBold) {
  paper.font = `${isBold ? 600 : 400} ${TYPE}px Inter, system-ui, Arial, sans-serif`;
  paper.fillStyle = isBold ? INK : MUTED;
  const letters = [...text];
  let line = text;
  for (
    let kept = letters.length >> 1;
    kept && paper.measureText(line).width > 1.3 * width;
    kept--
  ) {
    line = [...letters.slice(0, kept), "…", ...letters.slice(-kept)].join("");
  }
  paper.fillText(line, left, top + 0.6 * LINE, width);
}
