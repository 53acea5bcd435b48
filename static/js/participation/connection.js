/** Asking the server until it answers. */

/** @import { Send } from "./types.js" */

/**
 * @typedef {object} Connection
 * @property {Send} once
 * @property {Send} persist never rejects
 * @property {<Result>(attempt: () => Promise<Result>) => Promise<Result>} keepTrying the same
 *   for any other work that needs the network
 * @property {() => void} retryNow
 */

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;

/**
 * @param {Send} send
 * @param {(ms: number) => Promise<void>} sleep
 * @param {(reachable: boolean) => void} report
 * @returns {Connection}
 */
export function createConnection(send, sleep, report) {
  /** @type {Set<(value?: unknown) => void>} */
  const sleepers = new Set();

  /** @type {Send} */
  async function once(...request) {
    try {
      const reply = await send(...request);
      report(true);
      return reply;
    } catch (error) {
      report(false);
      throw error;
    }
  }

  /** @type {Send} */
  const persist = (...request) => keepTrying(() => once(...request));

  /** @type {Connection["keepTrying"]} */
  async function keepTrying(attempt) {
    for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      try {
        return await attempt();
      } catch {
        await new Promise((wake) => {
          sleepers.add(wake);
          // The jitter keeps a crowd from returning all at once after an outage.
          sleep(wait * (0.5 + Math.random())).then(wake);
        });
      }
    }
  }

  function retryNow() {
    for (const wake of sleepers) wake();
    sleepers.clear();
  }

  return { once, persist, keepTrying, retryNow };
}
