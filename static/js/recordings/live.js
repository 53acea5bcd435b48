/** Keep a collection's page current while any of its recordings is being analysed. */

import { parseHtml } from "../web/dom.js";
import { pause } from "../web/http.js";

let [following, wanted] = [false, false];

/** A part that someone is filling in is left alone until they leave it. */
export async function followAnalyses() {
  wanted = true;
  if (following) return;
  following = true;
  for (let wait = 300; wanted; wait = Math.min(1.3 * wait, 2000)) {
    await pause(wait);
    wanted = false;
    const response = await fetch(location.href).catch(() => null);
    const html = response?.ok ? await response.text() : "";
    const fresh = parseHtml(html);
    wanted ||= !response || response.status >= 500 || Boolean(fresh.querySelector("[data-busy]"));
    for (const part of fresh.querySelectorAll("[data-live]")) {
      const old = document.getElementById(part.id);
      if (!old || old.dataset.live === part.getAttribute("data-live")) continue;
      if (old.querySelector(":is(input, select):focus")) wanted = true;
      else old.replaceWith(withEntries(part, old));
    }
  }
  following = false;
}

/**
 * Carry what someone has typed, ticked or unfolded over to the new form with the same `data-keep`.
 * @param {Element} part
 * @param {Element} old
 */
function withEntries(part, old) {
  const entered = new Map(controlsOf(old));
  for (const [key, control] of controlsOf(part)) {
    const earlier = entered.get(key);
    if (!earlier) continue;
    if (control.type === "checkbox") control.checked = earlier.checked;
    else control.value = earlier.value;
  }
  if (old.querySelector("details[open]")) part.querySelector("details")?.setAttribute("open", "");
  return part;
}

/**
 * @param {Element} part
 * @returns {[string, HTMLInputElement][]} with selects, which have all that is used of an input
 */
function controlsOf(part) {
  /** @type {NodeListOf<HTMLInputElement>} */
  const controls = part.querySelectorAll("[data-keep] :is(select, input:not([type=hidden]))");
  return [...controls].map((control) => {
    const form = control.closest("[data-keep]")?.getAttribute("data-keep");
    return [`${form} ${control.name} ${control.type === "checkbox" ? control.value : ""}`, control];
  });
}
