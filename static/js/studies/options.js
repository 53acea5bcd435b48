/** A choice's options: there is always an empty row to type in, and a pasted list fills several. */

import { find } from "../web/dom.js";

/** @param {Element} row */
const labelOf = (row) => find("input", HTMLInputElement, row);

/** @param {HTMLElement} list */
function watchRows(list) {
  const empty = /** @type {Element} */ (list.lastElementChild).cloneNode(true);
  const newRow = () => /** @type {Element} */ (empty.cloneNode(true));

  function tidy() {
    const last = list.lastElementChild;
    if (!last || labelOf(last).value) list.append(newRow());
    [...list.children].forEach((row, index) => {
      find("[type=checkbox]", HTMLInputElement, row).value = String(index);
      for (const control of row.children) {
        control.ariaLabel = control.ariaLabel?.replace(/\d+/, String(index + 1)) ?? null;
      }
    });
  }
  const announce = () => list.dispatchEvent(new Event("input", { bubbles: true }));

  list.addEventListener("input", tidy);
  list.addEventListener("click", ({ target }) => {
    const row = target instanceof HTMLButtonElement && target.parentElement;
    if (!row) return;
    const next = row.nextElementSibling;
    row.remove();
    announce();
    labelOf(next ?? list.children[list.children.length - 1]).focus();
  });
  list.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text").split("\n") ?? [];
    const [first, ...rest] = pasted.map((line) => line.trim()).filter(Boolean);
    const row = event.target instanceof HTMLInputElement && event.target.parentElement;
    if (!rest.length || !row || event.target !== labelOf(row)) return;
    event.preventDefault();
    labelOf(row).setRangeText(first);
    row.after(
      ...rest.map((label) => {
        const added = newRow();
        labelOf(added).value = label;
        return added;
      }),
    );
    announce();
  });
}

for (const list of document.querySelectorAll("[data-option-rows] [data-rows]")) {
  if (list instanceof HTMLElement) watchRows(list);
}
