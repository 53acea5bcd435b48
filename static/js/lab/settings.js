/** The fields below the board, such as its numbers of rows and columns. */

/** @import { Edits } from "./edits.js" */
/** @import { Setting } from "./types.js" */

/**
 * @template Drawing
 * @param {Record<string, Setting<Drawing>>} settings by the id of their fields
 * @param {Edits<Drawing>} edits
 * @param {(action: () => void) => void} change carries out an edit
 * @returns {() => void} shows the present drawing's values
 */
export function connectSettings(settings, edits, change) {
  const fields = Object.entries(settings).map(([id, setting]) => {
    const field = /** @type {HTMLInputElement | HTMLSelectElement} */ (document.getElementById(id));
    field.addEventListener("change", () => {
      const value =
        field instanceof HTMLSelectElement
          ? field.value
          : Math.min(Math.max(Math.round(field.valueAsNumber), 1), Number(field.max));
      change(() => {
        if (value) edits.apply(setting.set(edits.present, value));
        field.value = String(setting.get(edits.present));
      });
    });
    return { field, setting, shown: "" };
  });

  function show() {
    for (const each of fields) {
      const value = String(each.setting.get(edits.present));
      // A field whose value has not changed may hold something that is still being typed.
      if (value !== each.shown) each.field.value = each.shown = value;
    }
  }
  show();
  return show;
}
