/** Keep a collection's page current while any of its recordings is being analysed. */

import { pause } from "../dashboard/http.js";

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
    const fresh = new DOMParser().parseFromString(html, "text/html");
    wanted ||= !response || response.status >= 500 || Boolean(fresh.querySelector("[data-busy]"));
    for (const part of fresh.querySelectorAll("[data-live]")) {
      const old = document.getElementById(part.id);
      if (!old || old.dataset.live === part.getAttribute("data-live")) continue;
      if (old.querySelector(":is(input, select):focus")) wanted = true;
      else old.replaceWith(part);
    }
  }
  following = false;
}
