/** One trial: watch the clip, then answer for each agent. */

import { COLOURS } from "../maze/draw.js";
import { element } from "../web/dom.js";
import { createClip } from "./clip.js";

/** @import { Clock, Play } from "../maze/playback.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Script, ScriptClip } from "./types.js" */

/**
 * @typedef {Clock & {now: () => number, hiddenMs: () => number}} TrialClock
 * @typedef {Play & {red: string, green: string, rt_ms: number, replays: number, hidden_ms: number}} Answers
 *
 * @typedef {object} Viewing What has been seen of one trial's clip.
 * @property {number} cutShort plays that ended because the page was closed or reloaded
 * @property {number} replays
 * @property {Play} [first] the first full play, once there has been one
 * @property {number} [firstEndedAt] in ms since 1970, because a reload restarts the page's clock
 *
 * @typedef {object} Notes Keeps a Viewing across reloads, so that they give no extra plays.
 * @property {() => Viewing | undefined} read
 * @property {(viewing: Viewing) => void} write
 */

/** The largest time that the server stores. */
const MAX_MS = 2 ** 31 - 1;

/**
 * @param {Stage} stage
 * @param {Script} script
 * @param {ScriptClip} clip
 * @param {TrialClock} clock
 * @param {{question?: string, notes?: Notes}} [options]
 * @returns {Promise<Answers>} the response time counts from the end of the first full play
 */
export async function runTrial(stage, script, clip, clock, { question, notes } = {}) {
  const { labels } = stage.wording;
  const { canvas, player } = createClip(script, clip, clock);
  const prompt = element("h1", { "aria-live": "polite" }, labels.watch);
  const rows = COLOURS.map((colour) => answerRow(colour, script.options, labels));
  const replay = element("button", { type: "button", disabled: true }, labels.replay);
  replay.hidden = script.procedure.max_replays === 0;
  const next = element("button", { class: "primary", disabled: true }, labels.next);
  const form = element(
    "form",
    { autocomplete: "off" },
    prompt,
    ...rows,
    element("div", { class: "row" }, replay, next),
  );
  const screen = element("section", { class: "trial" }, canvas, form);
  stage.show(screen);

  const hiddenBefore = clock.hiddenMs();
  const now = () => performance.timeOrigin + clock.now();
  const earlier = notes?.read();
  /** @type {Viewing} */
  const viewing = { replays: 0, ...earlier, cutShort: earlier ? earlier.cutShort + 1 : 0 };
  if (viewing.first) {
    player.show(player.steps);
  } else {
    notes?.write(viewing);
    const played = await player.play();
    viewing.first = { ...played, interruptions: played.interruptions + viewing.cutShort };
  }
  viewing.firstEndedAt ??= now();
  // A withdrawal takes the trial off the screen, and must leave nothing behind.
  if (screen.isConnected) notes?.write(viewing);
  prompt.textContent = question ?? labels.question;
  for (const row of rows) row.disabled = false;

  /** Another tab may have used some of the replays. */
  function mayReplay() {
    viewing.replays = Math.max(viewing.replays, notes?.read()?.replays ?? 0);
    return viewing.replays < script.procedure.max_replays;
  }
  replay.disabled = !mayReplay();
  replay.addEventListener("click", () => {
    if (mayReplay()) {
      viewing.replays++;
      notes?.write(viewing);
      player.play();
    }
    replay.disabled = !mayReplay();
    if (replay.disabled) screen.focus({ preventScroll: true });
    canvas.scrollIntoView({ block: "nearest" }); // with large text, the screen scrolls
  });
  form.addEventListener("change", () => {
    // A class, because Firefox before 121 has no :has(:checked).
    for (const input of form.querySelectorAll("input")) {
      input.parentElement?.classList.toggle("chosen", input.checked);
    }
    next.disabled = !form.checkValidity();
  });
  const keys = listenForKeys(stage, rows, replay, next);
  await new Promise((submitted) => {
    form.addEventListener("submit", (event) => submitted(event.preventDefault()));
  });
  keys.abort();

  const chosen = new FormData(form);
  return {
    ...viewing.first,
    red: String(chosen.get("red")),
    green: String(chosen.get("green")),
    rt_ms: Math.min(Math.max(Math.round(now() - viewing.firstEndedAt), 0), MAX_MS),
    replays: viewing.replays,
    hidden_ms: Math.round(clock.hiddenMs() - hiddenBefore),
  };
}

/**
 * @param {string} colour
 * @param {string[]} options
 * @param {Record<string, string>} labels
 */
function answerRow(colour, options, labels) {
  const choices = options.map((value, n) =>
    element(
      "label",
      {},
      element("input", { type: "radio", name: colour, value, required: true }),
      element("span", {}, labels[value]),
      element("kbd", { "aria-hidden": "true" }, String(n + 1)),
    ),
  );
  return element(
    "fieldset",
    { disabled: true },
    element("legend", { class: `agent ${colour}` }, labels[colour]),
    element("div", { class: "options" }, ...choices),
  );
}

/**
 * 1, 2 and 3 answer for each agent in turn, R replays, and Enter goes on. Digits are known by
 * their place on the keyboard, because some layouts type them only with Shift.
 * @param {Stage} stage
 * @param {HTMLFieldSetElement[]} rows
 * @param {HTMLButtonElement} replay
 * @param {HTMLButtonElement} next
 * @returns {AbortController}
 */
function listenForKeys(stage, rows, replay, next) {
  const listening = new AbortController();
  let turn = 0;
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified || stage.isCovered() || !next.isConnected) return;
    const digit = event.code.match(/^(?:Digit|Numpad)([1-3])$/);
    // With NumLock off, the numpad's 2 is also an arrow key, which would move on to the next option.
    if (digit) event.preventDefault();
    if (event.repeat) return;
    if (digit) {
      const row = rows.find((one) => !one.querySelector(":checked")) ?? rows[turn];
      turn = (rows.indexOf(row) + 1) % rows.length;
      const input = row.querySelectorAll("input")[Number(digit[1]) - 1];
      input.focus();
      input.click();
    } else if (event.code === "KeyR") {
      replay.click();
    } else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) {
      event.preventDefault();
      next.click();
    }
  }
  document.addEventListener("keydown", onKey, { signal: listening.signal });
  return listening;
}
