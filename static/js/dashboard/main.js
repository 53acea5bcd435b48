/** Behaviour that any researcher's page can ask for with a data attribute. */

import { find } from "../dom.js";
import { createPlayer } from "../maze/player.js";
import { pause } from "./http.js";
import { followJob } from "./jobs.js";

/**
 * @param {string} selector
 * @returns {NodeListOf<HTMLElement>}
 */
const all = (selector) => document.querySelectorAll(selector);

/**
 * Keep a part of the page current, unless someone is using it.
 * @param {HTMLElement} part
 */
async function keepFresh(part) {
  for (;;) {
    await pause(1000 * Number(part.dataset.refresh));
    if (document.hidden || part.contains(document.activeElement)) continue;
    const html = await fetch(location.href).then(
      (response) => response.text(),
      () => "",
    );
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceChildren(...fresh.childNodes);
  }
}

all("[data-refresh]").forEach(keepFresh);
all("[data-job]").forEach(followJob);

for (const button of all("[data-clip]")) {
  const canvas = find("canvas", HTMLCanvasElement, button);
  const player = createPlayer(canvas, JSON.parse(button.dataset.clip ?? ""));
  player.show(player.steps);
  button.addEventListener("click", player.play);
}

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    const input = find("input", HTMLInputElement, button.parentElement ?? document);
    input.select();
    // The clipboard exists only on HTTPS and localhost. Elsewhere the text is left selected.
    await navigator.clipboard?.writeText(input.value);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
}

document.addEventListener("submit", (event) => {
  const question = event.target instanceof HTMLFormElement && event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
