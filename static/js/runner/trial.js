/** One trial: watch the clip, then answer for each agent. */

import { element } from "../dom.js";
import { COLOURS } from "../maze/draw.js";
import { createPlayer } from "../maze/player.js";

/** @import { Clock, Play } from "../maze/playback.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Script, ScriptClip } from "./types.js" */

/**
 * @typedef {Clock & {now: () => number, hiddenMs: () => number}} TrialClock
 * @typedef {Play & {red: string, green: string, rt_ms: number, replays: number, hidden_ms: number}} Answers
 */

/**
 * @param {Stage} stage
 * @param {Script} script
 * @param {ScriptClip} clip
 * @param {TrialClock} clock
 * @param {string} [question]
 * @returns {Promise<Answers>} the response time counts from the end of the first full play
 */
export async function runTrial(
  stage,
  script,
  clip,
  clock,
  question = stage.wording.labels.question,
) {
  const { labels } = stage.wording;
  const canvas = element("canvas", { role: "img", "aria-label": labels.animation });
  const player = createPlayer(
    canvas,
    { ...clip, rows: script.mazes[clip.maze] },
    script.procedure,
    clock,
  );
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
  const shown = await player.play();
  const unlockedAt = clock.now();
  prompt.textContent = question;
  for (const control of [...rows, replay]) control.disabled = false;

  let replays = 0;
  replay.addEventListener("click", () => {
    replays++;
    if (replays >= script.procedure.max_replays) {
      replay.disabled = true;
      screen.focus();
    }
    player.play();
  });
  form.addEventListener("change", () => {
    next.disabled = !form.checkValidity();
  });
  const keys = listenForKeys(rows, replay, next);
  await new Promise((submitted) => {
    form.addEventListener("submit", (event) => submitted(event.preventDefault()));
  });
  keys.abort();

  const chosen = new FormData(form);
  return {
    ...shown,
    red: String(chosen.get("red")),
    green: String(chosen.get("green")),
    rt_ms: Math.round(clock.now() - unlockedAt),
    replays,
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
      labels[value],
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
 * @param {HTMLFieldSetElement[]} rows
 * @param {HTMLButtonElement} replay
 * @param {HTMLButtonElement} next
 * @returns {AbortController}
 */
function listenForKeys(rows, replay, next) {
  const listening = new AbortController();
  let turn = 0;
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified || event.repeat || document.querySelector("dialog[open]")) return;
    const digit = event.code.match(/^(?:Digit|Numpad)([1-3])$/);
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
