/** The progress bar of templates/jobs/progress.html. */

import { find } from "../web/dom.js";
import { pause, request } from "../web/http.js";

/** @type {Record<number, string>} Refusals after which asking again is pointless. */
const LOST = {
  403: "You can no longer follow this. Reload the page, and sign in if you are asked to.",
  404: "This work no longer exists: data that it used may have been erased. Start it again.",
};

/** @param {HTMLElement} panel */
export async function followJob(panel) {
  const url = panel.dataset.job ?? "";
  const bar = find("progress", HTMLProgressElement, panel);
  const status = find("[role=status]", HTMLElement, panel);
  const cancel = panel.querySelector("button");
  let cancelling = false;
  cancel?.addEventListener("click", () => {
    cancelling = cancel.disabled = true;
  });

  for (let wait = 100; panel.isConnected; wait = Math.min(1.3 * wait, 1000)) {
    await pause(wait);
    const job = await request(cancelling ? "DELETE" : "GET", url).catch((error) => {
      status.textContent = `${error.message} Trying again…`;
      return error.cause in LOST ? { error: LOST[error.cause] } : null;
    });
    if (!job) continue;
    if (job.status === "running") {
      bar.value = job.progress;
      const begun = job.progress ? `${Math.round(100 * job.progress)}% done` : "Starting…";
      status.textContent = job.waiting ? "Waiting for its turn…" : begun;
    } else if (job.status === "done") {
      return panel.dataset.then ? location.replace(panel.dataset.then) : location.reload();
    } else if ("reloadOnFailure" in panel.dataset) {
      return location.reload();
    } else {
      status.textContent = job.error || "Cancelled.";
      status.className = job.error ? "message error" : "message";
      bar.remove();
      return cancel?.remove();
    }
  }
}
