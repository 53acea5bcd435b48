/** A slider that starts with no value and no thumb, so that no starting point anchors people. */

import { element } from "../web/dom.js";
import { anchors } from "./anchors.js";

/** @import { Place, Slider, Widget } from "./types.js" */

/** As in css/questions.css. */
const THUMB_PX = 28;

/**
 * @param {Slider} question
 * @param {Place} place
 * @returns {Widget}
 */
export function slider({ min, max, step, labels: words = [] }, { name, id, labelledBy, labels }) {
  const input = element("input", {
    type: "range",
    name,
    min,
    max,
    step,
    "aria-labelledby": labelledBy,
    "aria-describedby": `${id}-anchors`,
  });
  const ends = anchors(words.length ? words : [min, max].map(String), `${id}-anchors`);
  const note = element("p", { class: "hint", "aria-hidden": "true" });
  const whole = element("div", { class: "slider" }, note, input, ends);
  const share = () => (input.valueAsNumber - min) / (max - min);
  let [isSet, movedByPress] = [false, false];

  /** @param {boolean} hasValue */
  function update(hasValue) {
    isSet = hasValue;
    whole.classList.toggle("unset", !isSet);
    const word = words[Math.round(share() * (words.length - 1))];
    const spoken = word ? `${input.value}, ${word}` : input.value;
    input.setAttribute("aria-valuetext", isSet ? spoken : labels.slider_unset);
    // The number is shown only where the ends are numbers too.
    const number = words.length ? "" : input.value;
    note.textContent = isSet ? number : labels.slider_hint;
    note.style.setProperty("--share", String(share()));
  }

  input.addEventListener("input", () => {
    movedByPress = true;
    update(true);
  });
  input.addEventListener("pointerdown", () => {
    movedByPress = false;
  });
  // A browser ignores a press on the hidden thumb, and Safari on iOS one anywhere but the thumb.
  input.addEventListener("pointerup", ({ clientX, button }) => {
    if (movedByPress || button !== 0 || input.matches(":disabled")) return;
    const { left, width } = input.getBoundingClientRect();
    const length = width - THUMB_PX;
    const fromLeft = (clientX - left - THUMB_PX / 2) / length;
    const pressed = getComputedStyle(input).direction === "rtl" ? 1 - fromLeft : fromLeft;
    if (isSet && Math.abs(pressed - share()) * length < THUMB_PX / 2) return;
    input.valueAsNumber = min + pressed * (max - min);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });
  update(false);

  return {
    element: whole,
    draft: () => (isSet ? input.value : ""),
    restore(draft) {
      input.value = draft;
      update(draft !== "");
    },
    answer: (draft) => Math.min(Math.max(Number(draft), min), max),
    needsClearing: true,
  };
}
