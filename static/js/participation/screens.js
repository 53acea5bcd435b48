/** The screens that are mostly text. A screen that asks something returns the answer. */

import { button, element } from "../web/dom.js";
import { createClip } from "./clip.js";

/** @import { Clock, Play } from "../maze/playback.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Script } from "./types.js" */

/**
 * Show a page with buttons.
 * @param {Stage} stage
 * @param {string} page
 * @param {string[]} [choices] names of labels; the first is the main one
 * @returns {Promise<string>} the one chosen
 */
export function choose(stage, page, choices = ["continue"]) {
  return new Promise((resolve) => {
    const buttons = choices.map((choice, n) =>
      button(stage.wording.labels[choice], () => resolve(choice), { class: n === 0 && "primary" }),
    );
    const row = element("p", { class: "row" }, ...buttons);
    stage.show(element("section", { class: "screen" }, stage.text(page), row));
  });
}

/**
 * The cover story with its animated example, and the comprehension questions beside it.
 * @param {Stage} stage
 * @param {Script} script
 * @param {Clock} clock
 * @param {boolean} isRetry
 * @param {(play: Play) => void} onPlayed told how each full play of the example went
 * @returns {Promise<number[]>} the option chosen for each question
 */
export function instruct(stage, script, clock, isRetry, onPlayed) {
  const { labels } = stage.wording;
  const { canvas, player } = createClip(script, script.example, clock);
  async function playExample() {
    const played = await player.play();
    if (played.shown_ms >= player.duration) onPlayed(played);
  }
  const replay = button(labels.replay, playExample, { type: "button" });
  const caption = element("figcaption", { class: "hint" }, labels.example);

  const questions = script.questions.map((question, n) =>
    element(
      "fieldset",
      { class: "question" },
      element("legend", {}, question.text),
      ...question.options.map((option, value) =>
        element(
          "label",
          {},
          element("input", { type: "radio", name: `q${n}`, value, required: true }),
          option,
        ),
      ),
    ),
  );
  const form = element(
    "form",
    { class: questions.length ? "stack card" : "stack" },
    questions.length > 0 && element("h2", {}, labels.check_title),
    ...questions,
    element("p", {}, element("button", { class: "primary" }, labels.continue)),
  );
  const warning =
    isRetry && element("p", { class: "message warning", role: "alert" }, labels.check_retry);
  const example = element("figure", {}, canvas, caption, element("p", {}, replay));
  stage.show(
    element(
      "section",
      { class: "screen wide" },
      element("div", {}, warning, stage.text("story")),
      example,
      form,
      stage.receipt?.() ?? null,
    ),
  );
  // On a phone the example starts below the fold, so it plays whenever it comes into view.
  new IntersectionObserver(([seen]) => seen.isIntersecting && playExample(), {
    threshold: 0.6,
  }).observe(canvas);

  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve([...new FormData(form).values()].map(Number));
    });
  });
}

/**
 * Say that we are waiting for the server.
 * @param {Stage} stage
 * @param {string} label
 * @param {() => void} retry
 */
export function showWaiting(stage, label, retry) {
  const { labels } = stage.wording;
  stage.show(
    element(
      "section",
      { class: "screen waiting" },
      element("h1", {}, labels[label]),
      element("p", { class: "row" }, button(labels.retry, retry)),
    ),
  );
}
