/** Keeping what someone has entered but not yet sent, so that a reload loses none of it. */

/** @import { Field } from "../questions/field.js" */

/**
 * @template Noted
 * @typedef {object} Notes What the browser keeps about one screen until it is answered.
 * @property {() => Noted | undefined} read
 * @property {(noted: Noted) => void} write
 */

/** Where storage is blocked, notes go into the history, which browsers let change only so often. */
const SAVE_EVERY_MS = 400;

/** @type {Notes<any>} For screens on which a reload starts afresh. */
export const NO_NOTES = { read: () => undefined, write() {} };

/**
 * Fill the fields from their drafts, and save new ones as they change.
 * @param {Field[]} fields
 * @param {string[] | undefined} drafts
 * @param {(drafts: string[]) => void} save
 * @param {AbortSignal} signal ends the saving
 */
export function keepDrafts(fields, drafts, save, signal) {
  let timer = 0;
  function saveChanges() {
    if (!timer) return;
    clearTimeout(timer);
    timer = 0;
    // A withdrawal takes the fields off the screen, and must leave nothing behind.
    if (fields[0].element.isConnected && !signal.aborted) save(fields.map((one) => one.draft()));
  }
  fields.forEach((field, n) => {
    field.restore(drafts?.[n] ?? "");
    field.element.addEventListener("input", () => {
      timer ||= setTimeout(saveChanges, SAVE_EVERY_MS);
    });
  });
  for (const leaving of ["beforeunload", "pagehide", "visibilitychange"]) {
    addEventListener(leaving, saveChanges, { signal });
  }
}
