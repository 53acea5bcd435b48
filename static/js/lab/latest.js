/** Keeping an answer up to date with a question that changes faster than it can be answered. */

const BUSY = 429;
/** Even a refusal costs the server a little, so each in a row is followed by a longer wait. */
const BUSY_WAITS_MS = [100, 200, 400, 800];
const FAILURE_WAIT_MS = 2000;

/**
 * One request is in flight at a time. Questions that arise meanwhile are skipped but for the
 * last, and an answer is delivered only if its question still stands.
 * @template Question, Answer
 * @param {object} parts
 * @param {(question: Question) => Promise<Answer>} parts.send
 * @param {(question: Question, answer: Answer) => void} parts.onAnswer
 * @param {(error: Error) => void} parts.onFailure it is tried again afterwards
 * @param {(ms: number) => Promise<void>} parts.pause
 * @returns {(question: Question | null) => void} null withdraws the question, until the next
 */
export function askLatest({ send, onAnswer, onFailure, pause }) {
  /** @type {Question | null} */
  let wanted = null;
  let running = false;

  async function run() {
    running = true;
    let refusals = 0;
    while (wanted) {
      const question = wanted;
      try {
        const answer = await send(question);
        refusals = 0;
        if (question !== wanted) continue;
        wanted = null;
        onAnswer(question, answer);
      } catch (error) {
        const failure = /** @type {Error} */ (error);
        if (failure.cause !== BUSY) onFailure(failure);
        const busyWait = BUSY_WAITS_MS[Math.min(refusals++, BUSY_WAITS_MS.length - 1)];
        await pause(failure.cause === BUSY ? busyWait : FAILURE_WAIT_MS);
      }
    }
    running = false;
  }

  return (question) => {
    wanted = question;
    if (!running) run();
  };
}
