/** Behaviour that any researcher's page can ask for with a data attribute. */

import { followJob } from "../jobs/progress.js";
import { attachPlayer } from "../stimuli/buttons.js";
import { find } from "./dom.js";
import { keepFresh } from "./refresh.js";

/**
 * @param {string} selector
 * @returns {NodeListOf<HTMLElement>}
 */
const all = (selector) => document.querySelectorAll(selector);

all("[data-refresh]").forEach(keepFresh);
all("[data-job]").forEach(followJob);
all("[data-clip]").forEach(attachPlayer);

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
  const form = event.target instanceof HTMLFormElement ? event.target : null;
  const question = event.submitter?.dataset.confirm ?? form?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
