/** One thing to answer, of any kind: its widget, whether it may be skipped, and what is wrong. */

import { button, element } from "../web/dom.js";
import { choice } from "./choice.js";
import { number } from "./number.js";
import { scale } from "./scale.js";
import { slider } from "./slider.js";
import { text } from "./text.js";

/** @import { Answer, Place, Question, Widget } from "./types.js" */
/** @typedef {ReturnType<typeof createField>} Field */

/** @type {Record<Question["kind"], (question: any, place: Place) => Widget>} */
const WIDGETS = { choice, slider, scale, number, text };

let fieldsMade = 0;

/**
 * Whatever has no `problem` here passes `Question.check` on the server.
 * @param {Question} question
 * @param {Record<string, string>} labels
 * @param {{name: string, legend?: HTMLElement, headingId?: string}} naming the question stands in
 *   the legend, or else in a heading outside the field
 */
export function createField(question, labels, { name, legend, headingId }) {
  const id = `field-${++fieldsMade}`;
  if (legend) legend.id = `${id}-legend`;
  const labelledBy = [headingId, legend?.id].filter(Boolean).join(" ");
  const widget = WIDGETS[question.kind](question, { name, id, labelledBy, labels });
  const message = element("p", { class: "problem", id: `${id}-problem`, role: "alert" });
  const clear = button(labels.clear, clearAnswer, { type: "button", class: "link" });
  const fieldset = element(
    "fieldset",
    { class: "ask", "aria-labelledby": labelledBy, "data-question": question.id },
    legend ?? null,
    widget.element,
    message,
    !question.required && element("p", { class: "hint optional" }, labels.optional, clear),
  );
  const controls = /** @type {HTMLInputElement[]} */ ([...fieldset.querySelectorAll("[name]")]);
  for (const control of controls) {
    const described = [control.getAttribute("aria-describedby"), message.id];
    control.setAttribute("aria-describedby", described.filter(Boolean).join(" "));
    control.required = question.required && question.kind !== "slider";
  }

  const isBlank = () => !widget.draft().trim();

  function problem() {
    if (isBlank()) return question.required ? labels.answer_needed : "";
    return widget.problem?.(widget.draft()) ?? "";
  }

  function showProblem() {
    message.textContent = problem();
    for (const control of controls) control.setAttribute("aria-invalid", `${Boolean(problem())}`);
  }

  /**
   * A message that is showing follows the typing. A new one waits for the form to be sent: if it
   * came on leaving the field, it would move whatever the person is clicking on.
   */
  function update() {
    clear.hidden = !widget.needsClearing || isBlank();
    if (message.textContent) showProblem();
  }

  function clearAnswer() {
    widget.restore("");
    controls[0].focus();
    fieldset.dispatchEvent(new Event("input", { bubbles: true }));
  }

  fieldset.addEventListener("input", update);
  update();

  return {
    element: fieldset,
    isBlank,
    problem,
    showProblem,
    byDigit: widget.byDigit,
    draft: widget.draft,
    /** @param {string} draft */
    restore(draft) {
      widget.restore(draft);
      update();
      if (!isBlank()) showProblem();
    },
    /** @returns {Answer} */
    answer: () => (isBlank() ? null : widget.answer(widget.draft())),
    focus() {
      controls[0].focus({ preventScroll: true });
      fieldset.scrollIntoView({ block: "nearest" });
    },
  };
}

/**
 * Say what is wrong with each field, and go to the first such.
 * @param {Field[]} fields
 * @returns {boolean} whether nothing is
 */
export function checkFields(fields) {
  for (const field of fields) field.showProblem();
  const faulty = fields.find((field) => field.problem());
  faulty?.focus();
  return !faulty;
}
