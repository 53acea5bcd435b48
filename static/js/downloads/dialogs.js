/** What the two saving dialogs share: progress, errors, cancelling, and handing over a file. */

import { Unplayable } from "../stimuli/media.js";
import { element, find } from "../web/dom.js";

/** @import { Work } from "./types.js" */

const KEEP_FILE_MS = 60_000;

/**
 * @param {HTMLDialogElement} dialog
 * @returns {(task: (work: Work) => Promise<string | void>) => Promise<void>} runs a task in place
 *   of any that is under way, and then shows the sentence that it gives
 */
export function tasksIn(dialog) {
  const controls = find("fieldset", HTMLFieldSetElement, dialog);
  const working = find("[data-working]", HTMLElement, dialog);
  const bar = find("progress", HTMLProgressElement, working);
  const status = find("[role=status]", HTMLElement, dialog);
  const alert = find("[role=alert]", HTMLElement, dialog);
  let current = new AbortController();
  find("button", HTMLButtonElement, working).addEventListener("click", () => current.abort());
  dialog.addEventListener("close", () => dialog.open || current.abort());

  /** @type {Work["report"]} */
  function report(text, share) {
    find("span", HTMLElement, working).textContent = text;
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  return async (task) => {
    current.abort();
    current = new AbortController();
    const [{ signal }, focused] = [current, document.activeElement];
    [controls.disabled, working.hidden, alert.hidden] = [true, false, true];
    status.textContent = "";
    report("");
    let [done, failure] = ["", ""];
    try {
      done = (await task({ signal, report })) ?? "";
    } catch (error) {
      if (signal.aborted) done = "Cancelled.";
      else if (error instanceof Unplayable) failure = "This browser cannot show the file.";
      else failure = /** @type {Error} */ (error).message;
    }
    if (signal !== current.signal) return;
    [controls.disabled, working.hidden, alert.hidden] = [false, true, !failure];
    [status.textContent, alert.textContent] = [done, failure];
    if (focused instanceof HTMLElement && dialog.contains(focused)) focused.focus();
  };
}

/**
 * @param {Blob} file
 * @param {string} name the browser replaces whatever a file's name may not hold
 */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
  return `Saved ${name}.`;
}
