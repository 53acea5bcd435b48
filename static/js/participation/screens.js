/** The screens that are mostly text. A screen that asks something returns the answer. */

import { button, element } from "../web/dom.js";
import { createClip } from "./clip.js";

/** @import { Clock, Play } from "../stimuli/playback.js" */
/** @import { Scene } from "../stimuli/types.js" */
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
 * The cover story, with the study's example and comprehension questions if it has them.
 * @param {Stage} stage
 * @param {Script} script
 * @param {Scene | null} example
 * @param {Clock} clock
 * @param {boolean} isRetry
 * @param {(play: Play) => void} onPlayed told how each full play of the example went
 * @returns {Promise<number[]>} the option chosen for each question
 * @throws {import("../stimuli/media.js").Unplayable}
 */
export async function instruct(stage, script, example, clock, isRetry, onPlayed) {
  const { labels } = stage.wording;
  const figure =
    example && (await exampleFigure(createClip(script, example, clock), labels, onPlayed));
  const questions = script.comprehension.map((question, n) =>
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
  stage.show(
    element(
      "section",
      { class: figure || questions.length ? "screen wide" : "screen" },
      element("div", {}, warning, stage.text("story")),
      figure,
      form,
      stage.receipt?.() ?? null,
    ),
  );

  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve([...new FormData(form).values()].map(Number));
    });
  });
}

/**
 * @param {ReturnType<typeof createClip>} clip
 * @param {Record<string, string>} labels
 * @param {(play: Play) => void} onPlayed
 */
async function exampleFigure(clip, labels, onPlayed) {
  const { length } = await clip.opened;
  await clip.show(0);
  const caption = element("figcaption", { class: "hint" }, labels.example);
  const figure = element("figure", {}, clip.element, caption);
  if (!length) return figure;

  async function play() {
    const played = await clip.play().catch(() => undefined); // a trial would end the visit
    if (played) onPlayed(played);
  }
  figure.append(element("p", {}, button(labels.replay, play, { type: "button" })));
  // On a phone the example starts below the fold, so it plays whenever it comes into view.
  new IntersectionObserver(([seen]) => seen.isIntersecting && play(), {
    threshold: 0.6,
  }).observe(clip.element);
  return figure;
}

/**
 * Say that we are waiting for the server.
 * @param {Stage} stage
 * @param {string} label
 * @param {() => void} retry
 * @returns {(share: number) => void} shows how much has arrived
 */
export function showWaiting(stage, label, retry) {
  const { labels } = stage.wording;
  const bar = element("progress", { hidden: true, "aria-label": labels[label] });
  stage.show(
    element(
      "section",
      { class: "screen waiting" },
      element("h1", {}, labels[label]),
      bar,
      element("p", { class: "row" }, button(labels.retry, retry)),
    ),
  );
  return (value) => Object.assign(bar, { value, hidden: false });
}
