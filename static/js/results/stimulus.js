/** A dialog that shows one stimulus beside its rows from the table of cells. */

import { createPlayer } from "../stimuli/player.js";
import { element, embedded, find } from "../web/dom.js";

/** @param {string} id */
export async function playStimulus(id) {
  const dialog = find("#player", HTMLDialogElement);
  const canvas = element("canvas");
  const replay = element("button", { class: "clip", "aria-label": "Play again" }, canvas);
  const hint = element("p", { class: "hint", role: "status" }, "Loading…");
  find("h2", HTMLElement, dialog).textContent = id;
  find("[data-stimulus]", HTMLElement, dialog).replaceChildren(
    element("div", {}, replay, hint),
    ...numbersOf(id),
  );
  dialog.showModal();

  try {
    const response = await fetch(`${dialog.dataset.scenes}&stimulus=${encodeURIComponent(id)}`);
    const { scene, factors } = await response.json();
    if (!dialog.open || !canvas.isConnected) return;
    const player = createPlayer(canvas, scene, embedded("shown-as"));
    dialog.addEventListener("close", player.close, { once: true });
    const moves = (await player.opened).length > 0;
    const levels = Object.entries(factors).map(([name, level]) => `${name}: ${level}`);
    hint.textContent = [...levels, ...(moves ? ["click to replay"] : [])].join(" · ");
    if (moves) replay.addEventListener("click", () => player.play());
    else Object.assign(replay, { disabled: true, ariaLabel: scene.description || id });
    await player.play();
  } catch {
    hint.textContent = "This stimulus could not be loaded. Reload the page, and try again.";
  }
}

/**
 * A stimulus's rows, turned into columns. Nothing if the page has no table of cells.
 * @param {string} id
 */
function numbersOf(id) {
  if (!document.querySelector("#cell-rows")) return [];
  /** @type {string[][]} */
  const [header, ...rows] = embedded("cell-rows");
  const own = rows.filter((row) => row[0] === id);
  const [, ...body] = header.map((heading, column) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, heading),
      ...own.map((row) => element("td", {}, row[column])),
    ),
  );
  const scrolling = { class: "scroll", tabindex: "0", role: "group", "aria-label": "Its cells" };
  const numbers = element("table", { class: "numbers" }, element("tbody", {}, ...body));
  return [element("div", scrolling, numbers)];
}
