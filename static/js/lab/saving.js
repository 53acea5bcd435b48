/** Saving, and keeping unsaved work: in this tab's storage, and behind a warning on leaving. */

import { request } from "../dashboard/http.js";
import { find } from "../dom.js";
import { same } from "./drawing.js";

/** @import { Labels } from "./labels.js" */
/** @import { Drawing } from "./types.js" */
/** @typedef {{drawing: Drawing, labels: Labels}} Work */
/** @typedef {{work: Work, revision: number | null}} Draft */

/** @type {Record<number, string>} By the status of a refusal. */
const ADVICE = {
  403: "If you were signed out, reload the page: this tab keeps your changes.",
  404: "Save a copy to keep your work.",
  409: "Save a copy to keep your version too.",
};
const OPENED = new URLSearchParams(location.search).get("stimulus") ?? "";
const DRAFT_KEY = `lab draft ${location.pathname}${OPENED}`;

/** @returns {Draft | null} what was unsaved when this tab last left this stimulus */
export function storedDraft() {
  return JSON.parse(sessionStorage.getItem(DRAFT_KEY) ?? "null");
}

/** @param {Work} work */
function body({ drawing, labels }) {
  const names = labels.factors.map(([name]) => name);
  const repeated = names.find((name, n) => names.indexOf(name) < n);
  if (repeated) throw new Error(`The factor “${repeated}” is there twice. Remove one.`);
  return { ...drawing, ...labels, factors: Object.fromEntries(labels.factors) };
}

/**
 * @param {Work} saved
 * @param {number | null} revision the one on which the work is based
 * @param {() => Work} read
 * @returns {() => void} to call after every change
 */
export function createSaving(saved, revision, read) {
  const [state, problem, restored] = ["#save-state", "#save-problem", "#restored"].map((id) =>
    find(id, HTMLElement),
  );
  const dialog = find("#copy", HTMLDialogElement);
  const isUnsaved = () => !same(read(), saved);

  function changed() {
    const unsaved = isUnsaved();
    state.className = unsaved ? "badge warning" : "badge success";
    const words = unsaved ? "Unsaved changes" : revision ? "Saved" : "";
    if (state.textContent !== words) state.textContent = words;
    if (unsaved) sessionStorage.setItem(DRAFT_KEY, JSON.stringify({ work: read(), revision }));
    else sessionStorage.removeItem(DRAFT_KEY);
  }

  /** @param {() => void} go */
  function leave(go) {
    saved = read();
    sessionStorage.removeItem(DRAFT_KEY);
    go();
  }

  /**
   * @param {HTMLButtonElement} button
   * @param {HTMLElement} notice
   * @param {() => Promise<void>} action
   */
  async function attempt(button, notice, action) {
    button.disabled = true;
    notice.hidden = true;
    try {
      await action();
    } catch (error) {
      const { message, cause } = /** @type {Error} */ (error);
      notice.textContent = `Not saved. ${message} ${ADVICE[Number(cause)] ?? ""}`;
      notice.hidden = false;
    }
    button.disabled = false;
  }

  const save = document.querySelector("#save");
  if (save instanceof HTMLButtonElement) {
    save.addEventListener("click", () =>
      attempt(save, problem, async () => {
        const work = read();
        const reply = await request("PUT", save.dataset.url ?? "", { ...body(work), revision });
        [saved, revision] = [work, reply.revision];
        find("#name", HTMLElement).textContent = reply.id;
        restored.hidden = true;
        changed();
      }),
    );
  }

  const destination = find("#destination", HTMLSelectElement);
  const title = find("#set-title", HTMLInputElement);
  const refusal = find("[role=alert]", HTMLElement, dialog);
  function offerTitle() {
    title.disabled = destination.selectedIndex > 0;
    title.parentElement?.toggleAttribute("hidden", title.disabled);
  }
  destination.addEventListener("change", offerTitle);
  find("#offer-copy", HTMLElement).addEventListener("click", () => {
    offerTitle();
    refusal.hidden = true;
    dialog.showModal();
  });
  find("#cancel-copy", HTMLElement).addEventListener("click", () => dialog.close());
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(find(".primary", HTMLButtonElement, dialog), refusal, async () => {
      const work = read();
      const reply = await request("POST", destination.value, { ...body(work), title: title.value });
      dialog.close();
      // If more was drawn while the copy was on its way, the warning on leaving still applies.
      if (same(work, read())) leave(() => location.assign(reply.page));
      else location.assign(reply.page);
    });
  });

  restored.hidden = !isUnsaved();
  find("button", HTMLElement, restored).addEventListener("click", () =>
    leave(() => location.reload()),
  );
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
  changed();
  return changed;
}
