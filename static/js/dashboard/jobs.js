/** The progress bar of templates/dashboard/parts/job.html. */

import { find } from "../dom.js";
import { pause, request } from "./http.js";

/** @param {HTMLElement} panel */
export async function followJob(panel) {
  const url = panel.dataset.job ?? "";
  const bar = find("progress", HTMLProgressElement, panel);
  const status = find("[role=status]", HTMLElement, panel);
  const cancel = panel.querySelector("button");
  cancel?.addEventListener("click", () => request("DELETE", url));

  for (let wait = 100; panel.isConnected; wait = Math.min(1.3 * wait, 1000)) {
    await pause(wait);
    const job = await request("GET", url).catch((error) => ({ problem: error.message }));
    if (job.problem) {
      status.textContent = `${job.problem} Trying again…`;
    } else if (job.status === "running") {
      bar.value = job.progress;
      status.textContent = job.progress ? `${Math.round(100 * job.progress)}% done` : "Starting…";
    } else if (job.status === "done") {
      return panel.dataset.then ? location.replace(panel.dataset.then) : location.reload();
    } else {
      status.textContent = job.error || "Cancelled.";
      status.className = job.error ? "message error" : "message";
      bar.remove();
      return cancel?.remove();
    }
  }
}
