/** A dialog that plays one stimulus above its rows from the table of cells. */

import { createPlayer } from "../stimuli/player.js";
import { element, embedded, find } from "../web/dom.js";

/** @import { Square } from "../stimuli/types.js" */
/**
 * @typedef {{id: string, maze: string, factors: object, a: Square[], b: Square[]}} Stimulus
 */

/** @param {string} id */
export function playStimulus(id) {
  /** @type {{mazes: Record<string, string[]>, stimuli: Stimulus[]}} */
  const { mazes, stimuli } = embedded("stimuli");
  const index = stimuli.findIndex((stimulus) => stimulus.id === id);
  const { maze, factors, a, b } = stimuli[index];
  const dialog = find("#player", HTMLDialogElement);
  const canvas = element("canvas");
  const replay = element("button", { class: "clip", "aria-label": "Play again" }, canvas);
  const levels = Object.entries(factors).map(([name, level]) => `${name} ${level}`);
  const hint = element("p", { class: "hint" }, [...levels, "click the maze to replay"].join(" · "));

  find("h2", HTMLElement, dialog).textContent = id;
  find("[data-stimulus]", HTMLElement, dialog).replaceChildren(
    element("div", {}, replay, hint),
    numbersOf(index),
  );
  dialog.showModal();
  const player = createPlayer(canvas, { kind: "mazes", background: mazes[maze], paths: [a, b] });
  replay.addEventListener("click", () => player.play());
  player.play();
}

/**
 * A stimulus's two rows, turned into columns.
 * @param {number} index
 */
function numbersOf(index) {
  const { rows } = find("#cell-table", HTMLTableElement);
  const [names, a, b] = [0, 2 * index + 1, 2 * index + 2].map((row) =>
    [...rows[row].cells].slice(2).map((cell) => cell.textContent),
  );
  const agents = Object.entries({ a: "red", b: "green" }).map(([agent, colour]) =>
    element("th", { scope: "col" }, element("span", { class: `agent ${colour}` }, agent)),
  );
  const body = names.map((name, at) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", {}, a[at]),
      element("td", {}, b[at]),
    ),
  );
  return element(
    "table",
    { class: "numbers" },
    element("thead", {}, element("tr", {}, element("td"), ...agents)),
    element("tbody", {}, ...body),
  );
}
