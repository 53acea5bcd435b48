/** A stand-in for the server, so that a researcher's preview stores nothing. */

import { stepsLeft } from "./steps.js";

/** @import { Run, Script, Send } from "./types.js" */

/**
 * @param {Script} script
 * @returns {Send}
 */
export function previewServer(script) {
  /** @type {Run} */
  const run = { token: "preview", receipt: "PREVIEW", script, stored: {}, ending: null };
  return async (method, path, _token, body) => {
    if (method === "PUT") run.stored[path.replace("run/", "")] = body;
    if (stepsLeft(script, (asked) => run.stored[asked]).every((step) => step.isOnlyRead)) {
      const page = run.stored["trials/1"] ? "debrief" : "failed_check";
      run.ending = { page, code: "PREVIEW", url: "" };
    }
    return { status: 200, data: { run: path.endsWith("/visit") ? null : structuredClone(run) } };
  };
}
