/** Answers on their way to the server. Each is written down before anything else happens. */

/** @import { Store } from "./store.js" */
/** @import { Send } from "./types.js" */

/**
 * @typedef {{token: string, path: string, body: any, order: number, sent: boolean}} Letter
 *
 * @typedef {object} Outbox
 * @property {(token: string, path: string, body: unknown) => void} add the first for a path stands
 * @property {(token: string, path: string, body: unknown) => void} note keep something with a
 *   run's answers, in place of an earlier note; it is never sent
 * @property {(token: string, path: string) => any} find the body given in any tab, sent or not
 * @property {() => Promise<void>} flush resolves once nothing is waiting
 * @property {(token: string) => void} forget
 */

const PREFIX = "chaselab:answer:";

/**
 * Each answer has a key of its own, so two tabs never overwrite each other's. Answers left by
 * someone else on a shared computer are delivered too.
 * @param {Store} store
 * @param {Send} persist
 * @param {(token: string) => void} onErased called when the server no longer knows a run
 * @returns {Outbox}
 */
export function createOutbox(store, persist, onErased) {
  /** @param {{token: string, path: string}} letter */
  const keyOf = ({ token, path }) => `${PREFIX}${token}:${path}`;

  /** @returns {Letter[]} */
  function letters() {
    const keys = store.keys().filter((key) => key.startsWith(PREFIX));
    return keys
      .map(store.get)
      .filter(Boolean)
      .sort((one, other) => one.order - other.order);
  }

  /** @param {string} token */
  function forget(token) {
    for (const letter of letters()) if (letter.token === token) store.set(keyOf(letter), undefined);
  }

  async function deliver() {
    for (;;) {
      const letter = letters().find(({ sent }) => !sent);
      if (!letter) return;
      const reply = await persist("PUT", `run/${letter.path}`, letter.token, letter.body);
      if (reply.status === 401) {
        forget(letter.token);
        onErased(letter.token);
      }
      // If the server refused it, the check at the end of the run asks the question again.
      if (store.get(keyOf(letter))) store.set(keyOf(letter), { ...letter, sent: true });
    }
  }

  let delivering = Promise.resolve();
  function flush() {
    delivering = delivering.then(deliver);
    return delivering;
  }

  return {
    flush,
    add(token, path, body) {
      if (store.get(keyOf({ token, path }))) return;
      const order = (letters().at(-1)?.order ?? 0) + 1;
      store.set(keyOf({ token, path }), { token, path, body, order, sent: false });
      flush();
    },
    note: (token, path, body) =>
      store.set(keyOf({ token, path }), { token, path, body, order: 0, sent: true }),
    find: (token, path) => store.get(keyOf({ token, path }))?.body,
    forget,
  };
}
