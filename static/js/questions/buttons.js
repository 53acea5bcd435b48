/** Radio buttons that look like buttons, for choices and scales. */

import { element } from "../web/dom.js";

/** @import { Place, Widget } from "./types.js" */

/**
 * @param {Place} place
 * @param {{value: string, content: (HTMLElement | false)[], digit?: number}[]} options
 * @param {string} layout a class of css/questions.css
 * @returns {Omit<Widget, "answer">}
 */
export function radioButtons({ name }, options, layout) {
  const inputs = options.map(({ value }) => element("input", { type: "radio", name, value }));
  const labels = options.map(({ content }, n) => element("label", {}, inputs[n], ...content));
  const row = element("div", { class: `options ${layout}` }, ...labels);
  row.style.setProperty("--count", String(options.length));
  /** A class, because Firefox before 121 has no :has(:checked). */
  function markChosen() {
    for (const [n, input] of inputs.entries()) labels[n].classList.toggle("chosen", input.checked);
  }
  row.addEventListener("input", markChosen);
  const hasDigits = options.every(({ digit }) => digit !== undefined && digit >= 0 && digit <= 9);

  return {
    element: row,
    draft: () => inputs.find((input) => input.checked)?.value ?? "",
    restore(draft) {
      for (const input of inputs) input.checked = input.value === draft;
      markChosen();
    },
    byDigit: hasDigits
      ? (pressed) => inputs[options.findIndex(({ digit }) => digit === pressed)]
      : undefined,
    needsClearing: true,
  };
}
