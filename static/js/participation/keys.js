/** Answering a trial from the keyboard. */

/** @import { Field } from "../questions/field.js" */
/** @import { Frame } from "./stage.js" */

/** Here digits, R and Enter have their usual meaning. */
const TYPING = "textarea, select, input:not([type=radio], [type=range])";

/**
 * Digits answer each choice or scale in turn, R replays, and Enter goes on. Digits are known by
 * their place on the keyboard, because some layouts type them only with Shift.
 * @param {Frame} stage
 * @param {Field[]} fields
 * @param {{replay: () => void, goOn: () => void}} actions
 * @param {AbortSignal} signal
 */
export function listenForKeys(stage, fields, { replay, goOn }, signal) {
  const rows = fields.filter((field) => field.byDigit);
  let turn = 0;

  /** @param {number} digit */
  function choose(digit) {
    const row = rows.find((one) => one.isBlank()) ?? rows[turn];
    const input = row?.byDigit?.(digit);
    if (!input) return;
    turn = (rows.indexOf(row) + 1) % rows.length;
    input.focus();
    input.click();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
    if (modified || stage.isCovered() || !fields[0].element.isConnected) return;
    if (event.key === "Enter" && !target.matches("button, textarea, select")) {
      event.preventDefault();
      if (!event.repeat) goOn();
    }
    if (target.matches(TYPING)) return;
    const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/);
    // With NumLock off, the numpad's 2 is also an arrow key, which would move on to the next option.
    if (digit && rows.length) event.preventDefault();
    if (event.repeat) return;
    if (digit) choose(Number(digit[1]));
    else if (event.code === "KeyR") replay();
  }
  stage.keyboard.addEventListener("keydown", onKey, { signal });
}
