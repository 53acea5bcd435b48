/** Forms marked `data-upload`: say at once when files are too much, and show how far they are. */

import { find } from "../web/dom.js";
import { upload } from "../web/http.js";

/** @param {HTMLFormElement} form its `data-upload` is the most bytes, and the most files, to send */
function watchUpload(form) {
  const [bytes, count] = (form.dataset.upload ?? "").split(" ").map(Number);
  const input = find("[type=file]", HTMLInputElement, form);
  const sending = find("[data-sending]", HTMLElement, form);
  const refusal = find("[data-refusal]", HTMLElement, form);
  const bar = find("progress", HTMLProgressElement, sending);
  const status = find(".hint", HTMLElement, sending);

  /** @param {boolean} busy */
  function setBusy(busy) {
    sending.hidden = !busy;
    for (const button of form.querySelectorAll("button")) button.disabled = busy;
  }

  /** @param {number} share */
  function showProgress(share) {
    bar.value = share;
    status.textContent = share < 1 ? `Uploading: ${Math.floor(100 * share)}%` : "Checking…";
  }

  /** @param {FormData} body */
  async function send(body) {
    refusal.hidden = true;
    setBusy(true);
    showProgress(0);
    try {
      location.assign((await upload(form.action, body, showProgress)).location);
    } catch (error) {
      Object.assign(refusal, { textContent: /** @type {Error} */ (error).message, hidden: false });
      setBusy(false);
    }
  }

  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    const fits = files.length <= count && files.reduce((sum, { size }) => sum + size, 0) <= bytes;
    const limit = `One upload takes at most ${count} files and ${bytes / 2 ** 20} MB.`;
    input.setCustomValidity(fits ? "" : limit);
    input.reportValidity();
  });
  // On the window, so that a button's `data-confirm` has been asked by now.
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target !== form || !input.files?.length) return;
    event.preventDefault();
    send(new FormData(form, event.submitter));
  });
  addEventListener("pageshow", () => setBusy(false));
}

for (const form of document.forms) {
  if ("upload" in form.dataset) watchUpload(form);
}
