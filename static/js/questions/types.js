/** What is asked. `_widget` in experiment_app/participation/script.py makes a Question. */

/**
 * @typedef {string | number | null} Answer an option's id, a number or a text; null if skipped
 *
 * @typedef {{id: string, text: string, required: boolean}} Common
 * @typedef {{min: number, max: number, labels?: string[]}} Rating
 * @typedef {Common & {kind: "choice", options: {id: string, label: string}[]}} Choice
 * @typedef {Common & Rating & {kind: "scale"}} Scale
 * @typedef {Common & Rating & {kind: "slider", step: number}} Slider
 * @typedef {Common & {kind: "number", min: number | null, max: number | null, whole: boolean,
 *   unit: string}} NumberQuestion
 * @typedef {Common & {kind: "text", lines: number, max_length: number}} TextQuestion
 * @typedef {Choice | Scale | Slider | NumberQuestion | TextQuestion} Question
 *
 * @typedef {object} Place Where a widget stands.
 * @property {string} name for its inputs
 * @property {string} id to begin the ids of its elements with
 * @property {string} labelledBy the ids of the elements that say what is asked
 * @property {Record<string, string>} labels the study's wording
 *
 * @typedef {object} Widget It sends a bubbling `input` event whenever its draft changes.
 * @property {HTMLElement} element
 * @property {() => string} draft what has been entered so far, valid or not; empty for nothing
 * @property {(draft: string) => void} restore
 * @property {(draft: string) => Answer} answer for a draft that is not blank and has no problem
 * @property {(draft: string) => string} [problem] why the server would refuse it, if it would
 * @property {(digit: number) => HTMLInputElement | undefined} [byDigit] what a digit key chooses
 * @property {boolean} [needsClearing] whether it takes a button to undo an answer
 */

export {};
