/** A typed number. It is a text field, because a number field can silently turn "1,5" into 15. */

import { element } from "../web/dom.js";

/** @import { NumberQuestion, Place, Widget } from "./types.js" */

/** MAX_NUMBER in models_engine/questions/kinds.py. */
const LARGEST = 1e12;
/** Arabic, Persian, Devanagari and Bengali digits. Each set has its zero at a code ending in 0 or 6. */
const OTHER_DIGITS = /[٠-٩۰-۹]|([०-९০-৯])/g;

/**
 * Read a number as people type it, with a point or a comma before the decimals.
 * @param {string} typed
 * @param {string} [language] by default the browser's
 * @returns {number} NaN if it is no number, or if it may be a thousand times larger, as "1,500"
 */
export function parseNumber(typed, language) {
  const decimalSign = (0.5).toLocaleString(language).includes(",") ? "," : ".";
  const plain = typed
    .normalize("NFKC")
    .trim()
    .replace(OTHER_DIGITS, (digit, indic) => String((digit.charCodeAt(0) - (indic ? 6 : 0)) % 16))
    .replace(/^[−–]/, "-")
    .replace("٫", decimalSign);
  const groupSign = plain.match(/^[+-]?[1-9]\d{0,2}([.,])\d{3}$/)?.[1];
  if (groupSign && groupSign !== decimalSign) return NaN;
  return /^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(plain) ? Number(plain.replace(",", ".")) : NaN;
}

/**
 * @param {NumberQuestion} question
 * @param {Place} place
 * @returns {Widget}
 */
export function number({ min, max, whole, unit }, { name, id, labelledBy, labels }) {
  const [low, high] = [min ?? -LARGEST, max ?? LARGEST];
  const keypad = whole ? "numeric" : "decimal";
  const input = element("input", {
    name,
    dir: "ltr",
    maxlength: 30,
    inputmode: low < 0 ? "text" : keypad, // phones' keypads have no minus sign
    "aria-labelledby": `${labelledBy} ${id}-unit`,
  });

  return {
    element: element(
      "div",
      { class: "number" },
      input,
      element("span", { id: `${id}-unit` }, unit),
    ),
    draft: () => input.value,
    restore: (draft) => Object.assign(input, { value: draft }),
    answer: parseNumber,
    problem(draft) {
      const value = parseNumber(draft);
      if (Number.isNaN(value)) return labels.number_unreadable;
      if (value < low) return labels.number_too_low.replace("{min}", String(low));
      if (value > high) return labels.number_too_high.replace("{max}", String(high));
      return whole && value % 1 ? labels.number_not_whole : "";
    },
  };
}
