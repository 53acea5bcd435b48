/** Keeping the part of a page that has `data-refresh` current, without disturbing its reader. */

import { element, parseHtml } from "./dom.js";
import { pause } from "./http.js";

const TIMEOUT_MS = 30_000;
const FOCUSABLE = "a, button, [tabindex]";

/** @param {HTMLElement} part */
export async function keepFresh(part) {
  const notice = element("p", { class: "message warning alert", role: "status", hidden: true });
  part.before(notice);
  let updated = new Date();
  for (;;) {
    await pause(1000 * Number(part.dataset.refresh));
    if (document.hidden) continue;
    const fresh = await load(part.id);
    if (fresh) {
      updated = new Date();
      if (!fresh.isEqualNode(part)) swap(part, fresh);
    } else if (notice.hidden) {
      notice.textContent =
        `These figures were last updated at ${updated.toLocaleTimeString()}. ` +
        "The server cannot be reached, or you were signed out.";
    }
    notice.hidden = Boolean(fresh);
  }
}

/**
 * @param {string} id
 * @returns {Promise<HTMLElement | null>} that element as the server now renders it
 */
async function load(id) {
  const html = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.text())
    .catch(() => "");
  return parseHtml(html).getElementById(id);
}

/**
 * What identifies a control from one rendering to the next.
 * @param {Element} control
 */
const nameOf = (control) =>
  ["href", "form", "aria-label"].map((name) => control.getAttribute(name)).join();

/**
 * Replace the content, then give back the focus and each table's sideways scroll.
 * @param {HTMLElement} part
 * @param {HTMLElement} fresh
 */
function swap(part, fresh) {
  const states = new Map(
    [...part.querySelectorAll(FOCUSABLE)]
      .filter((control) => control === document.activeElement || control.scrollLeft)
      .map((control) => [
        nameOf(control),
        { focused: control === document.activeElement, left: control.scrollLeft },
      ]),
  );
  part.replaceChildren(...fresh.childNodes);
  for (const control of part.querySelectorAll(FOCUSABLE)) {
    const state = states.get(nameOf(control));
    if (!state || !(control instanceof HTMLElement)) continue;
    control.scrollLeft = state.left;
    if (state.focused) control.focus({ preventScroll: true });
  }
}
