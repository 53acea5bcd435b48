/** The questions beside a clip, and the buttons below them. */

import { checkFields, createField } from "../questions/field.js";
import { LOOKS } from "../stimuli/looks.js";
import { element } from "../web/dom.js";
import { keepDrafts } from "./drafts.js";
import { listenForKeys } from "./keys.js";

/** @import { Field } from "../questions/field.js" */
/** @import { Answer } from "../questions/types.js" */
/** @import { Frame } from "./stage.js" */
/** @import { Ask, Script } from "./types.js" */

/**
 * @param {Frame} stage
 * @param {Script} script
 * @param {string} [instruction] stands in place of the first question's text
 */
export function createTrialForm(stage, script, instruction) {
  const { labels } = script.wording;
  // The heading stays for the whole trial, so that screen readers announce each new text.
  const prompt = element("h1", { id: "prompt", "aria-live": "polite" });
  const questions = element("div", { class: "asks" });
  const replay = element("button", { type: "button", disabled: true }, labels.replay);
  const next = element("button", { class: "primary", disabled: true }, labels.next);
  const buttons = element("div", { class: "row" }, replay, next);
  const attributes = { autocomplete: "off", novalidate: true };
  const form = element("form", attributes, prompt, questions, buttons);
  /** @type {Field[]} */
  let fields = [];

  /**
   * Show what will be asked, locked while the clip plays.
   * @param {Ask[]} asks
   */
  function lock(asks) {
    const order = [...new Set(asks.map((ask) => ask.question))];
    const texts = order.map((index) => script.questions[index].text);
    questions.replaceChildren();
    fields = order.flatMap((index, n) => {
      const id = n ? `${prompt.id}-${n}` : prompt.id;
      const own = asks.filter((ask) => ask.question === index);
      const made = own.map((ask, row) => fieldFor(script, ask, id, row, order.length === 1));
      const heading = n > 0 && element("h2", { id }, texts[n]);
      questions.append(element("div", {}, heading, ...made.map((field) => field.element)));
      return made;
    });
    for (const field of fields) field.element.disabled = true;
    prompt.replaceChildren(element("span", {}, labels.watch));
    // The style sheet keeps room for this text, so that nothing moves when it appears.
    prompt.dataset.question = instruction ?? texts[0] ?? "";
    next.textContent = asks[0]?.at === null ? labels.next : labels.continue;
    replay.disabled = next.disabled = true;
  }

  /**
   * Unlock the questions, and wait for answers that the server will take.
   * @param {string[] | undefined} drafts
   * @param {(drafts: string[]) => void} saveDrafts
   * @returns {Promise<Answer[]>}
   */
  async function ask(drafts, saveDrafts) {
    const over = new AbortController();
    const { signal } = over;
    prompt.replaceChildren(element("span", {}, prompt.dataset.question ?? ""));
    for (const field of fields) field.element.disabled = false;
    keepDrafts(fields, drafts, saveDrafts);
    // With every question filled in, Next can be pressed, and then says what is wrong.
    function update() {
      next.disabled = fields.some((field) => field.isBlank() && field.problem());
    }
    form.addEventListener("input", update, { signal });
    update();

    await new Promise((submitted) => {
      const goOn = () => !next.disabled && checkFields(fields) && submitted(undefined);
      listenForKeys(stage, fields, { replay: () => replay.click(), goOn }, signal);
      form.addEventListener("submit", goOn, { signal });
    });
    over.abort();
    return fields.map((field) => field.answer());
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  return { element: form, replay, lock, ask };
}

/**
 * @param {Script} script
 * @param {Ask} ask
 * @param {string} headingId
 * @param {number} row among those of its question
 * @param {boolean} isOnlyQuestion
 */
function fieldFor({ questions, wording: { labels } }, ask, headingId, row, isOnlyQuestion) {
  const question = questions[ask.question];
  const look = ask.look === undefined ? "" : LOOKS[ask.look].name;
  const agent = ask.name ?? labels[look];
  const legend = agent ? element("legend", { class: look && `agent ${look}` }, agent) : undefined;
  const name = isOnlyQuestion && look ? look : `q:${question.id}:${row}`;
  return createField(question, labels, { name, legend, headingId });
}
