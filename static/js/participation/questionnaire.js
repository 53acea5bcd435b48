/** A page of text, with or without questions. */

import { checkFields, createField } from "../questions/field.js";
import { element, parseHtml } from "../web/dom.js";
import { keepDrafts, NO_NOTES } from "./drafts.js";

/** @import { Answer } from "../questions/types.js" */
/** @import { Notes } from "./drafts.js" */
/** @import { Frame } from "./stage.js" */
/** @import { Script } from "./types.js" */

/**
 * A page's text, from the HTML that the server made of its Markdown.
 * @param {string} html
 */
export function pageText(html) {
  const parsed = parseHtml(html);
  for (const link of parsed.links) link.target = "_blank";
  return element("div", {}, ...parsed.body.childNodes);
}

/**
 * @param {Frame} stage
 * @param {Script} script
 * @param {{html: string, questions?: number[]}} page
 * @param {Notes<string[]>} [notes]
 * @returns {Promise<Answer[]>}
 */
export function runQuestionnaire(stage, script, { html, questions = [] }, notes = NO_NOTES) {
  const { labels } = script.wording;
  const fields = questions.map((index) => {
    const question = script.questions[index];
    const legend = element("legend", {}, question.text);
    return createField(question, labels, { name: `q:${question.id}`, legend });
  });
  const send = element("button", { class: "primary" }, labels.continue);
  // The second half of a double click on the page before must not skip this one.
  send.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  const form = element(
    "form",
    { class: "questionnaire", autocomplete: "off", novalidate: true },
    ...fields.map((field) => field.element),
    element("p", {}, send),
  );
  stage.show(element("section", { class: "screen" }, pageText(html), form));

  keepDrafts(fields, notes.read(), notes.write);
  // Enter in a field must not send the page, with the optional questions below it still unseen.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  });
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!checkFields(fields)) return;
      resolve(fields.map((field) => field.answer()));
    });
  });
}
