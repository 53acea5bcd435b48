/** What a participant does next, worked out from what they have answered. */

/** @import { Script } from "./types.js" */

/**
 * @typedef {{kind: "comprehension", path: string, number: number}
 *   | {kind: "attention", path: string, number: number, position: number}
 *   | {kind: "trial", path: string, position: number}
 *   | {kind: "end"}} Step
 */

/**
 * Nothing else records progress, so a reload or a second tab lands on the right step.
 * @param {Script} script
 * @param {(path: string) => any} answerTo
 * @returns {Step}
 */
export function nextStep(script, answerTo) {
  for (let number = 1; script.questions.length; number++) {
    if (number > script.tries) return { kind: "end" };
    const path = `comprehension/${number}`;
    const given = answerTo(path)?.answers;
    if (!given) return { kind: "comprehension", path, number };
    if (script.questions.every((question, n) => given[n] === question.correct)) break;
  }
  for (let position = 1; position <= script.trials.length; position++) {
    for (const [index, check] of script.attention.entries()) {
      const path = `attention/${index + 1}`;
      if (check.before === position && !answerTo(path)) {
        return { kind: "attention", path, number: index + 1, position };
      }
    }
    const path = `trials/${position}`;
    if (!answerTo(path)) return { kind: "trial", path, position };
  }
  return { kind: "end" };
}
