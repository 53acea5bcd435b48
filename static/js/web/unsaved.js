/** Asks before leaving a page with unsaved edits in a form marked `data-warn-unsaved`. */

/** @param {HTMLFormElement} form */
const contents = (form) => JSON.stringify([...new FormData(form)]);

/** @param {HTMLFormElement} form */
function warnIfUnsaved(form) {
  // A form that came back with errors holds edits that were never saved.
  const saved = form.querySelector("[role=alert]") ? null : contents(form);
  let saving = false;
  document.addEventListener("submit", (event) => {
    saving = event.target === form && !event.defaultPrevented;
  });
  form.addEventListener("input", () => {
    saving = false;
  });
  addEventListener("beforeunload", (event) => {
    if (!saving && form.isConnected && contents(form) !== saved) event.preventDefault();
  });
}

for (const form of document.forms) {
  if ("warnUnsaved" in form.dataset) warnIfUnsaved(form);
}
