/** The body of a run: questionnaires, instructions, practice, trials, checks and the break. */

import { sceneOf } from "./clip.js";
import { checkPlayback } from "./playback-check.js";
import { runQuestionnaire } from "./questionnaire.js";
import { choose, instruct, showWaiting } from "./screens.js";
import { stepsLeft, trialCount } from "./steps.js";
import { runTrial } from "./trial.js";

/** @import { Play } from "../stimuli/playback.js" */
/** @import { Notes } from "./drafts.js" */
/** @import { Session } from "./session.js" */
/** @import { Step } from "./steps.js" */
/** @import { Run, ScriptScene, ScriptTrial } from "./types.js" */

export class Task {
  /** @type {Play[]} how the example and the practice trials played */
  #plays = [];
  /** Known to this page alone: a reload before the first answer brings the practice again. */
  #isPrepared = false;

  /**
   * @param {Session} session
   * @param {Run} run
   */
  constructor(session, { script, token }) {
    this.session = session;
    this.stage = session.stage;
    this.script = script;
    this.token = token;
    this.clock = session.stage.inView(session.clock);
  }

  /**
   * Ask everything that is still unanswered. It waits for the network only for a video or image.
   * @throws {import("./playback-check.js").Incompatible} before the first trial, on a slow device
   * @throws {import("../stimuli/media.js").Unplayable}
   */
  async run() {
    const { outbox, preloader } = this.session;
    for (let left = this.#stepsLeft(); left.length; left = this.#stepsLeft()) {
      const scenes = left.flatMap((step) => this.#scenesOf(step));
      preloader.expect(scenes.flatMap((scene) => scene.sha256 ?? []));
      const [step] = left;
      const body = await this.#take(step);
      if (step.kind === "preparation") this.#isPrepared = true;
      else if (step.isOnlyRead) outbox.note(this.token, step.path, {});
      else outbox.add(this.token, step.path, body);
      outbox.note(this.token, `notes/${step.path}`, undefined);
    }
    preloader.expect([]);
  }

  #stepsLeft() {
    const stored = this.session.stored();
    return stepsLeft(
      this.script,
      (path) => stored[path] ?? this.session.outbox.find(this.token, path),
    ).filter((step) => !(step.kind === "preparation" && this.#isPrepared));
  }

  /**
   * @param {Step} step
   * @returns {ScriptScene[]}
   */
  #scenesOf(step) {
    const { example, practice } = this.script;
    if (step.kind === "trial") return [step.trial.scene];
    if (step.kind !== "preparation" && step.kind !== "comprehension") return [];
    return [example ?? [], practice.map((trial) => trial.scene)].flat();
  }

  /**
   * @param {Step} step
   * @returns {Promise<unknown>} what to send
   */
  async #take(step) {
    const { stage, script } = this;
    if (step.kind === "trial") return this.#trial(step);
    stage.progress("");
    if (step.kind === "break") return choose(stage, "break");
    if (step.kind === "preparation") return this.#prepare();
    if (step.kind === "comprehension") return { answers: await this.#instruct(step.number > 1) };
    return { answers: await runQuestionnaire(stage, script, step.page, this.#notesOn(step)) };
  }

  /** @param {Step & {kind: "trial"}} step */
  async #trial(step) {
    const { stage, script } = this;
    const { labels } = script.wording;
    const progress = labels.progress.replaceAll("{position}", String(step.count));
    stage.progress(progress, (step.count - 1) / trialCount(script));
    const instruction = step.answer ? attentionText(labels.attention, step.answer) : undefined;
    const outcome = await this.#show(step.trial, { instruction, notes: this.#notesOn(step) });
    if (step.isCheck) return { answers: outcome.answers };
    const evidence = script.reports_webdriver && navigator.webdriver && { webdriver: true };
    return { ...outcome, ...evidence };
  }

  /**
   * @param {ScriptTrial} trial
   * @param {Parameters<typeof runTrial>[4]} [options]
   */
  async #show({ scene, asks }, options) {
    const loaded = await this.#load(scene);
    return runTrial(this.stage, this.script, { scene: loaded, asks }, this.clock, options);
  }

  /** @param {boolean} isRetry */
  async #instruct(isRetry) {
    const { stage, script, clock } = this;
    const example = script.example && (await this.#load(script.example));
    return instruct(stage, script, example, clock, isRetry, (play) => this.#plays.push(play));
  }

  async #prepare() {
    const { stage, script } = this;
    if (!script.comprehension.length) await this.#instruct(false);
    for (const [n, trial] of script.practice.entries()) {
      this.session.preloader.expect(
        [...script.practice.slice(n), ...script.trials].flatMap(({ scene }) => scene.sha256 ?? []),
      );
      stage.progress(script.wording.labels.practice);
      const outcome = await this.#show(trial);
      if (trial.scene.kind !== "image") this.#plays.push(outcome);
    }
    stage.progress("");
    await checkPlayback(stage, script, this.clock, this.#plays);
    await choose(stage, "ready");
  }

  /** @param {ScriptScene} scene */
  async #load(scene) {
    const { preloader, connection } = this.session;
    const file = scene.sha256;
    if (!file) return sceneOf(this.script, scene);
    const wait = () =>
      preloader.wait(file, showWaiting(this.stage, "loading", connection.retryNow));
    return sceneOf(this.script, scene, preloader.find(file) ?? (await wait()));
  }

  /**
   * @param {Step} step
   * @returns {Notes<any>}
   */
  #notesOn({ path }) {
    const { outbox } = this.session;
    return {
      read: () => outbox.find(this.token, `notes/${path}`),
      write: (noted) => outbox.note(this.token, `notes/${path}`, noted),
    };
  }
}

/**
 * A text stored by the first release may lack the placeholder, and no one could pass that check.
 * @param {string} text
 * @param {string} answer
 */
function attentionText(text, answer) {
  return (text.includes("{answer}") ? text : `${text} ({answer})`).split("{answer}").join(answer);
}
