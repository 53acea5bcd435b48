/** The body of a run: instructions, practice, trials, checks and the break. */

import { checkPlayback } from "./playback-check.js";
import { choose, instruct } from "./screens.js";
import { nextStep } from "./steps.js";
import { runTrial } from "./trial.js";

/** @import { Play } from "../maze/playback.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Notes, TrialClock } from "./trial.js" */
/** @import { Run } from "./types.js" */

/** Where the outbox keeps the notes on the trial under way. They are never sent. */
const VIEWING = "viewing";

/**
 * Ask everything that is still unanswered. It never waits for the network.
 * @param {Stage} stage
 * @param {Run} run
 * @param {() => Record<string, any>} stored what the server held when any tab last asked it
 * @param {Outbox} outbox
 * @param {TrialClock} pageClock
 * @throws {import("./playback-check.js").Incompatible} before the first trial, on a slow device
 */
export async function runTask(stage, run, stored, outbox, pageClock) {
  const { script, token } = run;
  const { labels } = script.wording;
  const total = script.trials.length;
  const clock = stage.inView(pageClock);
  /** @type {Play[]} */
  const plays = [];

  function upcoming() {
    const known = stored();
    return nextStep(script, (path) => known[path] ?? outbox.find(token, path));
  }

  /** @param {boolean} isRetry */
  const instructions = (isRetry) =>
    instruct(stage, script, clock, isRetry, (play) => plays.push(play));

  async function prepare() {
    if (!script.questions.length) await instructions(false);
    if (script.practice) {
      stage.progress(labels.practice);
      plays.push(await runTrial(stage, script, script.practice, clock));
      stage.progress("");
    }
    await checkPlayback(stage, script, clock, plays);
    await choose(stage, "ready");
  }

  /**
   * @param {string} path
   * @returns {Notes}
   */
  function notesOn(path) {
    return {
      read() {
        const noted = outbox.find(token, VIEWING);
        return noted?.path === path ? noted : undefined;
      },
      write: (viewing) => outbox.note(token, VIEWING, { ...viewing, path }),
    };
  }

  let prepared = Boolean(stored()["trials/1"] ?? outbox.find(token, "trials/1"));
  for (let step = upcoming(); step.kind !== "end"; step = upcoming()) {
    if (step.kind === "comprehension") {
      outbox.add(token, step.path, { answers: await instructions(step.number > 1) });
      continue;
    }
    if (!prepared) {
      await prepare();
      prepared = true;
      continue;
    }
    const { path, position } = step;
    const progress = labels.progress.replaceAll("{position}", String(position));
    stage.progress(progress, (position - 1) / total);
    const notes = notesOn(path);
    if (step.kind === "attention") {
      const check = script.attention[step.number - 1];
      const question = attentionQuestion(labels.attention, labels[check.answer]);
      const { red, green } = await runTrial(stage, script, check.clip, clock, { question, notes });
      outbox.add(token, path, { answers: [red, green] });
    } else {
      const answers = await runTrial(stage, script, script.trials[position - 1], clock, { notes });
      const evidence = script.reports_webdriver && navigator.webdriver && { webdriver: true };
      outbox.add(token, path, { ...answers, ...evidence });
      if (script.procedure.midway_break && position === total / 2) await choose(stage, "break");
    }
  }
}

/**
 * A text stored by the first release may lack the placeholder, and no one could pass that check.
 * @param {string} text
 * @param {string} answer
 */
function attentionQuestion(text, answer) {
  return (text.includes("{answer}") ? text : `${text} ({answer})`).split("{answer}").join(answer);
}
