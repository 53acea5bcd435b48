/** A slider and a number field for each parameter of the models. */

import { element, find } from "../web/dom.js";

/**
 * @typedef {object} Parameter as models_engine/observers/parameters.py describes it
 * @property {string} name
 * @property {string} symbol
 * @property {string} meaning
 * @property {number} default
 * @property {number} low
 * @property {number} high
 * @property {"uniform" | "log-uniform"} prior
 * @property {number[]} values
 *
 * @typedef {{model: string, title: string, sliders: Parameter[]}} Group
 */

const NOTCHES = 100;

/**
 * The value at a notch of a parameter's slider, which follows the scale of its prior.
 * @param {Parameter} parameter
 * @param {number} notch
 */
export function valueAt(parameter, notch) {
  const { low, high, prior, values } = parameter;
  /** @param {number} share */
  const exact = (share) =>
    prior === "log-uniform" ? low * (high / low) ** share : low + (high - low) * share;
  const value = exact(notch / NOTCHES);
  if (values.length) {
    const distance = (/** @type {number} */ each) => Math.abs(each - value);
    return [parameter.default, ...values].sort((one, two) => distance(one) - distance(two))[0];
  }
  const digits = Math.ceil(-Math.log10(exact((notch + 1) / NOTCHES) - value));
  return Math.min(Math.max(Number(value.toFixed(Math.min(Math.max(digits, 0), 100))), low), high);
}

/**
 * @param {Parameter} parameter
 * @param {number} value
 */
function notchOf({ low, high, prior }, value) {
  const scale = prior === "log-uniform" ? Math.log : Number;
  return (NOTCHES * (scale(value) - scale(low))) / (scale(high) - scale(low));
}

/**
 * @param {Parameter} parameter
 * @param {string} owner the model, for screen readers
 */
function createSlider(parameter, owner) {
  const { low, high, meaning } = parameter;
  const symbol = parameter.symbol || parameter.name;
  const name = owner ? `${symbol} of ${owner}` : symbol;
  const range = element("input", { type: "range", max: NOTCHES, "aria-label": `${name}, slider` });
  const limits = { min: low, max: high, step: "any" };
  const field = element("input", { type: "number", ...limits, "aria-label": name });
  let value = parameter.default;

  /** @param {number} to */
  function set(to, { typed = false, slid = false } = {}) {
    value = Math.min(Math.max(to, low), high);
    if (!typed) field.valueAsNumber = value;
    if (!slid) range.valueAsNumber = notchOf(parameter, value);
    range.ariaValueText = String(value);
  }
  range.addEventListener("input", () =>
    set(valueAt(parameter, range.valueAsNumber), { slid: true }),
  );
  field.addEventListener("input", () => field.value && set(field.valueAsNumber, { typed: true }));
  field.addEventListener("change", () => set(value));
  set(value);

  const words = [element("strong", {}, symbol), " ", element("span", { class: "hint" }, meaning)];
  return {
    box: element("div", { class: "slider" }, element("p", {}, ...words), range, field),
    read: () => [parameter.name, value],
    reset: () => set(parameter.default),
  };
}

/**
 * @param {Group[]} groups
 * @param {() => void} onChange
 * @returns {() => object} the values, as the server takes them
 */
export function createParameters(groups, onChange) {
  const form = find("#parameters", HTMLFormElement);
  const made = groups.map(({ model, title, sliders: parameters }, n) => {
    const sliders = parameters.map((parameter) => createSlider(parameter, model));
    const boxes = element("div", { class: "pair" }, ...sliders.map(({ box }) => box));
    form.append(element("details", { open: !n }, element("summary", {}, title), boxes));
    return { model, sliders };
  });
  form.addEventListener("input", onChange);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const { reset } of made.flatMap(({ sliders }) => sliders)) reset();
    onChange();
  });

  return () => {
    const { "": shared, ...parameters } = Object.fromEntries(
      made.map(({ model, sliders }) => [model, Object.fromEntries(sliders.map((s) => s.read()))]),
    );
    return { ...shared, parameters };
  };
}
