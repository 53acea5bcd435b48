/** The runner's entry, which gives the session the real network, storage and clock. */

import { embedded } from "../web/dom.js";
import { createConnection } from "./connection.js";
import { download } from "./download.js";
import { showEnding } from "./endings.js";
import { createPreloader } from "./preloader.js";
import { previewServer } from "./preview.js";
import { Session } from "./session.js";
import { createStage } from "./stage.js";
import { createStore } from "./store.js";

/** @import { TrialClock } from "./trial.js" */
/** @import { Page, Send } from "./types.js" */

const SMALLEST_SCREEN = 280;
/** With these, and a JSON body, the reply is final. Anything else is retried. */
const FINAL_STATUSES = [200, 400, 401, 404, 409];

/** @type {Send} */
async function send(method, path, token, body) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const reply = await download(`/api/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!FINAL_STATUSES.includes(reply.status)) throw new Error(`Status ${reply.status}`);
  return { status: reply.status, data: JSON.parse(await reply.body.text()) };
}

/**
 * A proxy's or a hotel's page in place of the file is a failure too, and so is tried again.
 * @param {string} file
 * @param {(share: number) => void} onProgress
 */
async function loadMedia(file, onProgress) {
  const { status, body } = await download(page.media_folder + file, {}, onProgress);
  if (status !== 200 || !/^(video|image)\//.test(body.type)) throw new Error(`Status ${status}`);
  return body;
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
const isOutdated = !AbortSignal.timeout; // browsers have had it since 2022
if (screenSize < SMALLEST_SCREEN || isOutdated) {
  showEnding(stage, page, "incompatible");
} else {
  const session = new Session({
    page,
    stage,
    connection,
    preloader: createPreloader(loadMedia, connection.keepTrying),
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
