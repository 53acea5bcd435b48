/** The bar that acts on the ticked stimuli. It shows while any are ticked. */

import { find } from "../web/dom.js";

/** @param {HTMLFormElement} bar */
function watchTicks(bar) {
  /** @type {HTMLInputElement[]} */
  const boxes = Array.from(document.querySelectorAll(`input[form=${bar.id}]`));
  function update() {
    const count = boxes.filter((box) => box.checked).length;
    bar.hidden = !count;
    find("[role=status]", HTMLElement, bar).textContent = `${count} selected`;
  }
  find("[type=button]", HTMLButtonElement, bar).addEventListener("click", () => {
    for (const box of boxes) box.checked = true;
    update();
  });
  document.addEventListener("change", update);
  addEventListener("pageshow", update);
}

const bar = document.forms.namedItem("ticked");
if (bar) watchTicks(bar);
