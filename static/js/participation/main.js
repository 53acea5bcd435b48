/** The runner's entry, which gives the session the real network, storage and clock. */

import { embedded } from "../web/dom.js";
import { createConnection } from "./connection.js";
import { showEnding } from "./endings.js";
import { previewServer } from "./preview.js";
import { Session } from "./session.js";
import { createStage } from "./stage.js";
import { createStore } from "./store.js";

/** @import { TrialClock } from "./trial.js" */
/** @import { Page, Send } from "./types.js" */

const TIMEOUT_MS = 15_000;
const SMALLEST_SCREEN = 280;
/** With these, and a JSON body, the reply is final. Anything else is retried. */
const FINAL_STATUSES = [200, 400, 401, 404, 409];

/** @type {Send} */
async function send(method, path, token, body) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!FINAL_STATUSES.includes(response.status)) throw new Error(`Status ${response.status}`);
  return { status: response.status, data: await response.json() };
}

/** @returns {TrialClock} */
function watchClock() {
  let [timesHidden, hiddenMs, changedAt] = [0, 0, performance.now()];
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) timesHidden++;
    else hiddenMs += performance.now() - changedAt;
    changedAt = performance.now();
  });
  return {
    now: () => performance.now(),
    frame: () => new Promise(requestAnimationFrame),
    isHidden: () => document.hidden,
    timesHidden: () => timesHidden,
    hiddenMs: () => hiddenMs,
  };
}

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @returns {Storage} */
function noStorage() {
  throw new Error("A preview stores nothing.");
}

/** @type {Page} */
const page = embedded("page");
const stage = createStage(page.wording);
const resumeToken = location.hash.match(/^#resume=([0-9a-f]{32})$/)?.[1];
if (resumeToken) history.replaceState(null, "", location.pathname + location.search);

const connection = createConnection(
  page.preview ? previewServer(page.preview) : send,
  (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  stage.connection,
);
addEventListener("online", connection.retryNow);

// In the device's own pixels, because zooming in shrinks a screen's size in CSS pixels.
const screenSize = Math.min(screen.width, screen.height) * devicePixelRatio;
if (screenSize < SMALLEST_SCREEN || !AbortSignal.timeout) {
  showEnding(stage, page, "incompatible");
} else {
  const session = new Session({
    page,
    stage,
    connection,
    newToken,
    clock: watchClock(),
    reload: () => location.reload(),
    store: page.preview
      ? createStore(noStorage, { state: null, replaceState() {} })
      : createStore(() => localStorage, history),
  });
  addEventListener("storage", () => session.followOtherTabs());
  session.start(resumeToken);
}
