/** The fields for a stimulus's id, its factors and, for a maze, the maze's name. */

import { element, find } from "../web/dom.js";

/** @typedef {{id: string, maze?: string, factors: [string, string][]}} Labels */

/**
 * @param {Labels} labels
 * @param {() => void} onChange
 */
export function createLabels(labels, onChange) {
  const id = find("#stimulus-id", HTMLInputElement);
  const maze = /** @type {HTMLInputElement | null} */ (document.getElementById("maze-name"));
  const list = find("#factors", HTMLElement);
  const adder = find("#add-factor", HTMLButtonElement);

  /** @param {[string, string]} factor */
  function addFactor(factor) {
    const inputs = ["Factor", "Level"].map((label, n) =>
      element("input", {
        "aria-label": label,
        placeholder: label,
        maxlength: id.maxLength,
        value: factor[n],
      }),
    );
    const remove = element("button", { type: "button", class: "link" }, "Remove");
    const row = list.appendChild(element("div", { class: "factor" }, ...inputs, remove));
    remove.addEventListener("click", () => {
      row.remove();
      adder.focus();
      onChange();
    });
    return inputs[0];
  }

  id.value = labels.id;
  if (maze) maze.value = labels.maze ?? "";
  labels.factors.forEach(addFactor);
  adder.addEventListener("click", () => addFactor(["", ""]).focus());
  find("#details", HTMLElement).addEventListener("input", onChange);

  return {
    /** @returns {Labels} */
    read() {
      /** @type {[string, string][]} */
      const factors = [...list.children].map((row) => {
        const [name, level] = row.querySelectorAll("input");
        return [name.value.trim(), level.value.trim()];
      });
      const filled = factors.filter((factor) => factor.some(Boolean));
      return { id: id.value.trim(), maze: maze?.value.trim(), factors: filled };
    },
  };
}
