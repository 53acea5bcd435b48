/** Free text. */

import { element } from "../web/dom.js";

/** @import { Place, TextQuestion, Widget } from "./types.js" */

/** The length is shown once this share of the limit is used. */
const NEARLY_FULL = 0.8;

/**
 * A text that is too long is not cut, as `maxlength` would cut a pasted one without a word.
 * @param {TextQuestion} question
 * @param {Place} place
 * @returns {Widget}
 */
export function text({ lines, max_length }, { name, labelledBy, labels }) {
  const attributes = { name, "aria-labelledby": labelledBy };
  const input =
    lines > 1 ? element("textarea", { ...attributes, rows: lines }) : element("input", attributes);
  const count = element("p", { class: "hint count", dir: "ltr" });
  /** In code points, as the server counts. */
  const length = () => [...input.value].length;
  function update() {
    count.textContent = length() >= NEARLY_FULL * max_length ? `${length()} / ${max_length}` : "";
    input.dir = input.value ? "auto" : "";
  }
  input.addEventListener("input", update);

  return {
    element: element("div", {}, input, count),
    draft: () => input.value,
    restore(draft) {
      input.value = draft;
      update();
    },
    // No database can store a null character or half of a surrogate pair.
    answer: (draft) => draft.replace(/[\0\p{Surrogate}]/gu, "\ufffd"),
    problem: () =>
      length() > max_length ? labels.text_too_long.replace("{max}", String(max_length)) : "",
  };
}
