/** One of several options: buttons for a few, and a menu for many. */

import { element } from "../web/dom.js";
import { radioButtons } from "./buttons.js";

/** @import { Choice, Place, Widget } from "./types.js" */

const MOST_BUTTONS = 12;
const MOST_DIGITS = 9;

/**
 * @param {Choice} question
 * @param {Place} place
 * @returns {Widget}
 */
export function choice(question, place) {
  const { options } = question;
  if (options.length > MOST_BUTTONS) return menu(question, place);
  const buttons = options.map(({ id, label }, n) => ({
    value: id,
    digit: n + 1,
    content: [
      element("span", {}, label),
      options.length <= MOST_DIGITS && element("kbd", { "aria-hidden": "true" }, String(n + 1)),
    ],
  }));
  return { ...radioButtons(place, buttons, layoutOf(options)), answer: String };
}

/**
 * Side by side where that fits a phone, and otherwise as a list.
 * @param {Choice["options"]} options
 */
function layoutOf(options) {
  const longest = Math.max(...options.map(({ label }) => label.length));
  if (options.length <= 3 && longest <= 40) return "across";
  return longest <= 18 ? "list columns" : "list";
}

/**
 * @param {Choice} question
 * @param {Place} place
 * @returns {Widget}
 */
function menu({ options }, { name, labelledBy, labels }) {
  const select = element(
    "select",
    { name, "aria-labelledby": labelledBy },
    element("option", { value: "" }, labels.choose),
    ...options.map(({ id, label }) => element("option", { value: id }, label)),
  );
  return {
    element: select,
    draft: () => select.value,
    restore: (draft) => Object.assign(select, { value: draft }),
    answer: String,
  };
}
