/** The Save buttons, and keeping unsaved work: as a draft, and behind a warning on leaving. */

import { find } from "../web/dom.js";
import { createDelivery } from "./delivery.js";
import { same } from "./edits.js";

/** @import { Destination, Draft, Work } from "./types.js" */

/** @type {Record<number, string>} By the status of a refusal. */
const ADVICE = {
  403: "If you were signed out, reload the page: this tab keeps your changes.",
  404: "Save a copy to keep your work.",
  409: "Save a copy to keep your version too.",
};

/**
 * @param {Work} work
 * @param {(drawing: any) => object} entry
 */
function asStimulus({ drawing, labels }, entry) {
  const names = labels.factors.map(([name]) => name);
  const repeated = names.find((name, n) => names.indexOf(name) < n);
  if (repeated) {
    throw new Error(`The factor “${repeated}” is there twice. Remove one.`, { cause: 400 });
  }
  return { ...entry(drawing), ...labels, factors: Object.fromEntries(labels.factors) };
}

/** @param {Error} error */
function describeFailure({ message, cause }) {
  const status = Number(cause);
  if (status < 500) return `Not saved. ${message} ${ADVICE[status] ?? ""}`;
  return `${message} Your work is still here. Save again: it will not be stored twice.`;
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
    notice.textContent = describeFailure(/** @type {Error} */ (error));
    notice.hidden = false;
  }
  button.disabled = false;
}

/**
 * The dialog that asks for a set.
 * @param {() => Destination | undefined} unfinished where a save without a reply was going
 * @param {(destination: Destination) => Promise<void>} save
 */
function createSetDialog(unfinished, save) {
  const dialog = find("#copy", HTMLDialogElement);
  const set = find("#destination", HTMLSelectElement);
  const title = find("#set-title", HTMLInputElement);
  const refusal = find("[role=alert]", HTMLElement, dialog);

  function offerTitle() {
    title.disabled = set.selectedIndex > 0;
    title.parentElement?.toggleAttribute("hidden", title.disabled);
  }
  set.addEventListener("change", offerTitle);
  find("#offer-copy", HTMLElement).addEventListener("click", () => {
    const earlier = unfinished();
    if (earlier && [...set.options].some((option) => option.value === earlier.url)) {
      [set.value, title.value] = [earlier.url, earlier.title ?? title.value];
    }
    offerTitle();
    refusal.hidden = true;
    dialog.showModal();
  });
  find("#cancel-copy", HTMLElement).addEventListener("click", () => dialog.close());
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(find(".primary", HTMLButtonElement, dialog), refusal, async () => {
      await save(title.disabled ? { url: set.value } : { url: set.value, title: title.value });
      dialog.close();
    });
  });
}

/**
 * @param {Work} saved
 * @param {Draft} start
 * @param {() => Work} read
 * @param {(draft: Draft | null) => void} keep
 * @param {(drawing: any) => object} entry a drawing as the server takes it
 * @returns {() => void} to call after every change
 */
export function createSaving(saved, start, read, keep, entry) {
  const [state, problem, restored] = ["#save-state", "#save-problem", "#restored"].map((id) =>
    find(id, HTMLElement),
  );
  const delivery = createDelivery(start.unanswered, changed);
  let { revision } = start;
  // After a save over the stimulus got no reply, what the server holds is unknown.
  const isUnsaved = () => !same(read(), saved) || delivery.unanswered()?.method === "PUT";

  function changed() {
    const [unsaved, unanswered] = [isUnsaved(), delivery.unanswered()];
    state.className = unsaved ? "badge warning" : "badge success";
    const words = unsaved ? "Unsaved changes" : revision ? "Saved" : "";
    if (state.textContent !== words) state.textContent = words;
    keep(unsaved || unanswered ? { work: read(), revision, unanswered } : null);
  }

  /** @param {BeforeUnloadEvent} event */
  const warn = (event) => isUnsaved() && event.preventDefault();

  function dropDraft() {
    removeEventListener("beforeunload", warn);
    keep(null);
  }

  const save = document.querySelector("#save");
  if (save instanceof HTMLButtonElement) {
    save.addEventListener("click", () =>
      attempt(save, problem, async () => {
        const [work, url] = [read(), save.dataset.url ?? ""];
        const reply = await delivery.deliver({ url }, asStimulus(work, entry), revision);
        [saved, revision] = [work, reply.revision];
        find("#name", HTMLElement).textContent = reply.id;
        restored.hidden = true;
        changed();
      }),
    );
  }

  createSetDialog(
    () => delivery.unanswered()?.destination,
    async (destination) => {
      const work = read();
      const reply = await delivery.deliver(destination, asStimulus(work, entry), null);
      // If more was drawn while the copy was on its way, the warning on leaving still applies.
      if (same(work, read())) dropDraft();
      location.assign(reply.page);
    },
  );

  restored.hidden = !isUnsaved();
  find("button", HTMLElement, restored).addEventListener("click", () => {
    dropDraft();
    location.reload();
  });
  addEventListener("beforeunload", warn);
  changed();
  return changed;
}
