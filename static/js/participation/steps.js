/** What a participant does next, worked out from what they have answered. */

/** @import { Script, ScriptPage, ScriptTrial } from "./types.js" */

/**
 * A step's `path` names its answers, in the outbox and on the server. A step that `isOnlyRead`
 * has none to send.
 * @typedef {{path: string, isOnlyRead?: boolean} & (
 *   {kind: "page", page: ScriptPage | Script["blocks"][number]}
 *   | {kind: "comprehension", number: number}
 *   | {kind: "preparation"}
 *   | {kind: "trial", trial: ScriptTrial, count: number, isCheck: boolean, answer?: string}
 *   | {kind: "break"})} Step a trial's `count` is the one that the progress bar shows
 */

/**
 * The steps that are left, in order. Nothing but answers records progress, so a reload, a second
 * tab or another device lands on the right step.
 * @param {Script} script
 * @param {(path: string) => any} answerTo
 * @returns {Step[]} none once the run is over
 */
export function stepsLeft(script, answerTo) {
  const check = comprehensionSteps(script, answerTo);
  if (!check) return [];
  /** @type {Step[]} */
  const steps = [
    ...script.before.map(pageStep),
    ...check,
    { kind: "preparation", path: "preparation", isOnlyRead: true },
    ...trialSteps(script),
    ...script.after.map(pageStep),
  ];
  // Whoever has answered something later has read all that comes before it.
  const isDone = steps.map((step) => Boolean(answerTo(step.path)));
  const reached = steps.map((step, n) => isDone[n] && !step.isOnlyRead).lastIndexOf(true);
  return steps.filter((step, n) => !isDone[n] && !(step.isOnlyRead && n < reached));
}

/**
 * The trials as participants count them: a catch trial is one of them, and a check that names its
 * answer is not.
 * @param {Script} script
 */
export function trialCount({ trials, attention }) {
  return trials.length + attention.filter((check) => !check.answer).length;
}

/**
 * @param {ScriptPage} page
 * @returns {Step}
 */
function pageStep(page) {
  return { kind: "page", path: `pages/${page.id}`, page, isOnlyRead: !page.questions.length };
}

/**
 * @param {Script} script
 * @param {(path: string) => any} answerTo
 * @returns {Step[] | undefined} each try so far, and the next if one is due; nothing if all failed
 */
function comprehensionSteps({ comprehension, tries }, answerTo) {
  /** @type {Step[]} */
  const steps = [];
  if (!comprehension.length) return steps;
  for (let number = 1; number <= tries; number++) {
    const path = `comprehension/${number}`;
    const given = answerTo(path)?.answers;
    steps.push({ kind: "comprehension", path, number });
    if (!given || comprehension.every(({ correct }, n) => given[n] === correct)) return steps;
  }
}

/**
 * @param {Script} script
 * @returns {Step[]}
 */
function trialSteps(script) {
  /** @type {Step[]} */
  const steps = [];
  const half = script.procedure.midway_break ? Math.floor(trialCount(script) / 2) : 0;
  let done = 0;

  /**
   * @param {string} path
   * @param {ScriptTrial & {answer?: string}} trial
   * @param {boolean} isCheck
   */
  function add(path, trial, isCheck) {
    steps.push({ kind: "trial", path, trial, isCheck, answer: trial.answer, count: done + 1 });
    if (trial.answer) return;
    if (++done === half) steps.push({ kind: "break", path: "break", isOnlyRead: true });
  }

  script.trials.forEach((trial, index) => {
    const position = index + 1;
    const page = script.blocks.find((block) => block.before === position);
    if (page) steps.push({ kind: "page", path: `blocks/${position}`, page, isOnlyRead: true });
    script.attention.forEach((check, n) => {
      if (check.before === position) add(`attention/${n + 1}`, check, true);
    });
    add(`trials/${position}`, trial, false);
  });
  return steps;
}
