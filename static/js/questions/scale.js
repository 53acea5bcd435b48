/** A button for each whole number, as in a Likert item. */

import { element } from "../web/dom.js";
import { anchors } from "./anchors.js";
import { radioButtons } from "./buttons.js";

/** @import { Place, Scale, Widget } from "./types.js" */

/**
 * @param {Scale} question
 * @param {Place} place
 * @returns {Widget}
 */
export function scale({ min, max, labels: words = [] }, place) {
  const gaps = max - min;
  const isFullyLabelled = words.length > gaps;
  const points = Array.from({ length: gaps + 1 }, (_, n) => {
    const word = words[(n * (words.length - 1)) / gaps];
    const content = [
      element("span", { dir: "ltr" }, String(min + n).replace("-", "−")),
      Boolean(word) &&
        element("span", { class: isFullyLabelled ? "word" : "visually-hidden" }, ` ${word}`),
    ];
    return { value: String(min + n), digit: min + n, content };
  });
  const buttons = radioButtons(place, points, isFullyLabelled ? "labelled" : "points");
  const whole = element("div", {}, buttons.element);
  if (words.length && !isFullyLabelled) {
    // Screen readers get each word with its own button.
    whole.appendChild(anchors(words, `${place.id}-anchors`)).setAttribute("aria-hidden", "true");
  }
  return { ...buttons, element: whole, answer: Number };
}
