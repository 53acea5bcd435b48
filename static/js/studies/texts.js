/** The Texts page: previews that follow the typing. The server renders them, as for participants. */

import { find, parseHtml } from "../web/dom.js";
import { pause, request } from "../web/http.js";

const TYPING_PAUSE_MS = 250;

const form = find("[data-previews]", HTMLFormElement);
let edits = 0;

form.addEventListener("input", async (event) => {
  if (!(event.target instanceof HTMLTextAreaElement)) return;
  const edit = ++edits;
  await pause(TYPING_PAUSE_MS);
  if (edit !== edits) return;
  const drafts = new FormData();
  for (const field of form.querySelectorAll("textarea")) drafts.set(field.name, field.value);
  /** @type {Record<string, string> | null} */
  const previews = await request("POST", form.dataset.previews ?? "", drafts).catch(() => null);
  if (edit !== edits) return;
  form.classList.toggle("outdated", !previews);
  for (const [name, html] of Object.entries(previews ?? {})) {
    find(`[data-preview="${name}"]`, HTMLElement).replaceChildren(
      ...parseHtml(html).body.childNodes,
    );
  }
});
