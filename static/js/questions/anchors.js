/** The words below a slider or a scale. */

import { element } from "../web/dom.js";

/** About as many letters as fit across a phone. */
const LETTERS_ACROSS = 48;

/**
 * Each stands below its own point. Those with too little room take turns on two lines.
 * @param {string[]} words lowest first, evenly spaced
 * @param {string} id
 */
export function anchors(words, id) {
  const columns = 2 * (words.length - 1);
  const longest = Math.max(...words.flatMap((text) => text.split(" ").map((one) => one.length)));
  const lines = words.length > 2 && longest * columns > LETTERS_ACROSS ? 2 : 1;
  const spans = words.map((text, n) => {
    const [from, to] = [Math.max(2 * n - lines, 0), Math.min(2 * n + lines, columns)];
    return element(
      "span",
      { style: `grid-area: ${1 + (n % lines)} / ${from + 1} / auto / ${to + 1}` },
      text,
    );
  });
  return element("div", { class: "anchors", id, style: `--columns: ${columns}` }, ...spans);
}
