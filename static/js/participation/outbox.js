/** Requests waiting for the server. Each is stored in the browser before it is sent. */

/** @import { Store } from "./store.js" */
/** @import { Send } from "./types.js" */

/**
 * @typedef {{token: string, path: string, body: any, order: number, sent: boolean}} QueuedRequest
 *
 * @typedef {object} Outbox
 * @property {(token: string, path: string, body: unknown) => void} add the first for a path stands
 * @property {(token: string, path: string, body: unknown) => void} note keep something with a
 *   run's answers, in place of an earlier note; it is never sent, and undefined removes it
 * @property {(token: string, path: string) => any} find the body given in any tab, sent or not
 * @property {(token: string) => void} depart say, after its answers, that a run's place is free
 * @property {(token: string) => void} withdraw drop a run's answers, and have the run erased
 * @property {(token: string) => boolean} isWithdrawing whether any tab is waiting for that
 * @property {() => Promise<void>} flush resolves once nothing is waiting
 * @property {(token: string) => void} forget drop a run's answers
 */

const ANSWER = "chaselab:answer:";
const WITHDRAWAL = "chaselab:withdrawal:";
const DEPARTURE = "departure";

/**
 * Each answer has a key of its own, so two tabs never overwrite each other's. Whatever someone
 * else left on a shared computer is delivered too.
 * @param {Store} store
 * @param {Send} persist
 * @param {(token: string, withdrawn: boolean) => void} onErased called once a run is gone from
 *   the server, with whether its participant asked for that
 * @returns {Outbox}
 */
export function createOutbox(store, persist, onErased) {
  /** @param {{token: string, path: string}} request */
  const keyOf = ({ token, path }) => `${ANSWER}${token}:${path}`;

  /** @param {string} prefix */
  function under(prefix) {
    const keys = store.keys().filter((key) => key.startsWith(prefix));
    return keys.map(store.get).filter(Boolean);
  }

  /** @returns {QueuedRequest[]} */
  const queued = () => under(ANSWER).sort((one, other) => one.order - other.order);

  /** @param {string} token */
  function forget(token) {
    for (const request of queued())
      if (request.token === token) store.set(keyOf(request), undefined);
  }

  async function deliverQueued() {
    for (;;) {
      const request = queued().find(({ sent }) => !sent);
      if (!request) return;
      const reply = await persist("PUT", `run/${request.path}`, request.token, request.body);
      if (reply.status === 401) {
        forget(request.token);
        onErased(request.token, reply.data.reason === "withdrawn");
      }
      // If the server refused it, the check at the end of the run asks the question again.
      const kept = request.path === DEPARTURE ? undefined : { ...request, sent: true };
      if (store.get(keyOf(request))) store.set(keyOf(request), kept);
    }
  }

  /** @param {string} token */
  async function deliverWithdrawal(token) {
    const { status } = await persist("DELETE", "run", token);
    // 401 means that an earlier try got through, although its reply did not.
    if (status !== 200 && status !== 401) return;
    store.set(WITHDRAWAL + token, undefined);
    onErased(token, true);
  }

  let delivering = Promise.resolve();
  /** @type {Map<string, Promise<void>>} by token; these never wait behind an answer */
  const withdrawals = new Map();

  async function flush() {
    for (const { token } of under(WITHDRAWAL)) {
      if (!withdrawals.has(token)) withdrawals.set(token, deliverWithdrawal(token));
    }
    delivering = delivering.then(deliverQueued);
    await Promise.all([delivering, ...withdrawals.values()]);
  }

  /** @type {Outbox["add"]} */
  function add(token, path, body) {
    if (store.get(keyOf({ token, path }))) return;
    const order = (queued().at(-1)?.order ?? 0) + 1;
    store.set(keyOf({ token, path }), { token, path, body, order, sent: false });
    flush();
  }

  return {
    add,
    flush,
    forget,
    note(token, path, body) {
      const noted = body === undefined ? undefined : { token, path, body, order: 0, sent: true };
      store.set(keyOf({ token, path }), noted);
    },
    find: (token, path) => store.get(keyOf({ token, path }))?.body,
    depart: (token) => add(token, DEPARTURE, {}),
    withdraw(token) {
      store.set(WITHDRAWAL + token, { token });
      forget(token);
      flush();
    },
    isWithdrawing: (token) => Boolean(store.get(WITHDRAWAL + token)),
  };
}
