/** Keeping an answer up to date with a question that changes faster than it can be answered. */

const BUSY = 429;
const BUSY_WAIT_MS = 80;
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
    while (wanted) {
      const question = wanted;
      try {
        const answer = await send(question);
        if (question !== wanted) continue;
        wanted = null;
        onAnswer(question, answer);
      } catch (error) {
        const failure = /** @type {Error} */ (error);
        if (failure.cause !== BUSY) onFailure(failure);
        await pause(failure.cause === BUSY ? BUSY_WAIT_MS : FAILURE_WAIT_MS);
      }
    }
    running = false;
  }

  return (question) => {
    wanted = question;
    if (!running) run();
  };
}
