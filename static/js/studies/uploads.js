/** Forms marked `data-upload`: say at once when files are too much, and show that work goes on. */

import { find } from "../web/dom.js";

/** @param {HTMLFormElement} form its `data-upload` is the most bytes, and the most files, to send */
function watchUpload(form) {
  const [bytes, count] = (form.dataset.upload ?? "").split(" ").map(Number);
  const input = find("[type=file]", HTMLInputElement, form);
  const status = find("[role=status]", HTMLElement, form);
  const idle = [...status.childNodes];
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    const fits = files.length <= count && files.reduce((sum, { size }) => sum + size, 0) <= bytes;
    const limit = `One upload takes at most ${count} files and ${bytes / 2 ** 20} MB.`;
    input.setCustomValidity(fits ? "" : limit);
    input.reportValidity();
  });
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target !== form || !input.files?.length) return;
    status.textContent = "Uploading and checking. Please wait…";
  });
  addEventListener("pageshow", () => status.replaceChildren(...idle));
}

for (const form of document.forms) {
  if ("upload" in form.dataset) watchUpload(form);
}
