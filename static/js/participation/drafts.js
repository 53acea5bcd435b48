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

/** Only one screen has fields at a time. */
let saveLatest = () => {};
for (const leaving of ["beforeunload", "pagehide", "visibilitychange"]) {
  addEventListener(leaving, () => saveLatest());
}

/**
 * Fill the fields from their drafts, and save new ones as they change.
 * @param {Field[]} fields
 * @param {string[] | undefined} drafts
 * @param {(drafts: string[]) => void} save
 */
export function keepDrafts(fields, drafts, save) {
  let timer = 0;
  function saveChanges() {
    if (!timer) return;
    clearTimeout(timer);
    timer = 0;
    // Fields leave the screen when they are answered, or at a withdrawal. Neither leaves a draft.
    if (fields[0].element.isConnected) save(fields.map((one) => one.draft()));
  }
  fields.forEach((field, n) => {
    field.restore(drafts?.[n] ?? "");
    field.element.addEventListener("input", () => {
      timer ||= setTimeout(saveChanges, SAVE_EVERY_MS);
    });
  });
  saveLatest = saveChanges;
}
