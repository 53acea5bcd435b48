/** A condition's text usually differs from the study's in a few words, so offer that to edit. */

import { button } from "../web/dom.js";

for (const field of document.querySelectorAll("textarea[data-shows][placeholder]:enabled")) {
  if (!(field instanceof HTMLTextAreaElement) || !field.placeholder) continue;
  const copy = () => {
    field.value = field.placeholder;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.focus();
  };
  field.after(button("Edit a copy of this text", copy, { type: "button", class: "link" }));
}
