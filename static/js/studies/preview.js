/** Participants' own screens beside a form, which follow the typing. Nothing is stored. */

import { previewQuestionnaire, previewTrial } from "../participation/embedded.js";
import { element, find } from "../web/dom.js";
import { pause, request } from "../web/http.js";

/** @import { Script, ScriptPage, ScriptTrial } from "../participation/types.js" */

/**
 * @typedef {{label: string, shows: string[], page?: ScriptPage, trial?: ScriptTrial}} Screen
 * `shows` names the parts on it, such as "question:rating".
 * @typedef {object} Preview
 * @property {string} condition
 * @property {string} focus the part that is being edited
 * @property {Screen[]} screens
 * @property {Script} script
 * @property {string} [problem] in place of all the rest, while the form cannot be saved
 */

const TYPING_PAUSE_MS = 350;

/**
 * While a question is edited, a trial asks it alone, so that it is in view at once.
 * @param {ScriptTrial} trial
 * @param {Preview} preview
 * @returns {ScriptTrial}
 */
function inFocus(trial, { script, focus }) {
  const asks = trial.asks.filter(
    (ask) => focus === `question:${script.questions[ask.question].id}`,
  );
  return asks.length ? { ...trial, asks } : trial;
}

/** @param {HTMLElement} pane */
function keepPreview(pane) {
  const form = document.querySelector("form[data-previewed]:not(:has(> fieldset:disabled))");
  const conditions = pane.querySelector("select[name=condition]");
  const chooser = find("select[name=screen]", HTMLSelectElement, pane);
  const status = find("[role=status]", HTMLElement, pane);
  const stage = find(".preview-screen", HTMLElement, pane);
  /** @type {Preview | undefined} */
  let preview;
  // What the researcher last chose: a condition, a screen by its label, and the part in a field.
  let [condition, label, part] = ["", "", ""];
  let [edits, busy, drawn] = [0, Promise.resolve(), ""];

  async function load() {
    const url = new URL(pane.dataset.source ?? "", location.href);
    if (condition) url.searchParams.set("condition", condition);
    const typed = form instanceof HTMLFormElement ? new FormData(form) : new FormData();
    typed.delete("csrfmiddlewaretoken"); // with it, the reply would be stored as a write's is
    /** @type {Preview} */
    const reply = await request("POST", url.href, typed).catch(({ message }) => ({
      problem: message,
    }));
    pane.classList.toggle("is-behind", Boolean(reply.problem));
    status.textContent = reply.problem ? `The preview is waiting. ${reply.problem}` : "";
    if (reply.problem) return;
    preview = reply;
    if (conditions instanceof HTMLSelectElement) conditions.value = reply.condition;
    chooser.replaceChildren(...reply.screens.map((each) => element("option", {}, each.label)));
    chooser.hidden = false;
    if (!/^(design|condition):/.test(reply.focus) && !showing(reply.focus)) {
      status.textContent = "This is not shown here.";
    }
    draw(/^(question|condition):/.test(reply.focus));
  }

  /** @param {string} wanted */
  const showing = (wanted) => preview?.screens.find((each) => each.shows.includes(wanted));

  /** @param {boolean} [skipsAhead] to the questions, so that their wording shows as it is typed */
  function draw(skipsAhead) {
    if (!preview) return;
    const { screens, script, focus } = preview;
    const screen =
      screens.find((each) => each.label === label) ??
      showing(part) ??
      showing(focus) ??
      screens.find((each) => each.trial && each.shows.length) ??
      screens[0];
    chooser.value = screen.label;
    const content = JSON.stringify([screen, script]);
    if (content === drawn) return;
    drawn = content;
    const media = pane.dataset.media ?? "";
    if (screen.trial)
      previewTrial(stage, script, inFocus(screen.trial, preview), media, skipsAhead);
    else if (screen.page) previewQuestionnaire(stage, script, screen.page);
  }

  /** One request at a time, and only for the latest edit. */
  async function refresh(wait = 0) {
    const edit = ++edits;
    await Promise.all([pause(wait), busy]);
    if (edit === edits) busy = load();
  }

  form?.addEventListener("input", ({ target }) => {
    const shows = target instanceof HTMLElement && target.dataset.shows;
    [label, part] = shows ? ["", shows] : [label, ""];
    refresh(TYPING_PAUSE_MS);
  });
  conditions?.addEventListener("change", () => {
    condition = /** @type {HTMLSelectElement} */ (conditions).value;
    refresh();
  });
  chooser.addEventListener("change", () => {
    label = chooser.value;
    draw();
  });
  refresh();
}

const pane = document.querySelector(".preview-pane");
if (pane instanceof HTMLElement) keepPreview(pane);
