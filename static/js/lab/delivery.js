/**
 * Sending a save so that it is stored once, however many of its replies are lost.
 *
 * A save with no reply may or may not have been stored. The next try therefore repeats it exactly,
 * under the same key, and only then saves what has been drawn since over the result.
 */

import { newKey, request } from "../web/http.js";
import { same } from "./edits.js";

/** @import { Destination, Saved, Write } from "./types.js" */

/** Refusals of the content itself. After any other failure, an earlier try may still stand. */
const FINAL = [400, 404, 409, 413];

/** @param {unknown} error */
const isFinal = (error) => FINAL.includes(Number(/** @type {Error} */ (error).cause));

/**
 * @param {Write | null} unanswered a save from before the page was loaded
 * @param {() => void} onChange called when `unanswered()` changes
 */
export function createDelivery(unanswered, onChange) {
  /** @param {Write | null} write */
  function remember(write) {
    unanswered = write;
    onChange();
  }

  /**
   * @param {Write} write
   * @param {Write | null} [earlier] the write to start from again if this one is refused
   * @returns {Promise<Saved>}
   */
  async function send(write, earlier = null) {
    remember(write);
    try {
      const body = { ...write.stimulus, title: write.destination.title, revision: write.revision };
      const reply = await request(write.method, write.url, body, write.key);
      remember(null);
      return reply;
    } catch (error) {
      if (isFinal(error)) remember(earlier);
      throw error;
    }
  }

  /**
   * @param {Destination} destination
   * @param {Write["stimulus"]} stimulus
   * @param {number | null} revision the one to save over, or null to add a stimulus
   * @returns {Promise<Saved>}
   */
  async function deliver(destination, stimulus, revision) {
    const method = revision ? "PUT" : "POST";
    const write = { destination, stimulus, revision, method, url: destination.url, key: newKey() };
    const earlier = unanswered;
    if (!earlier || !same(earlier.destination, destination)) return send(write);

    const stored = await send(earlier).catch((error) => {
      if (!isFinal(error)) throw error;
    });
    if (!stored) return send(write);
    if (same(earlier.stimulus, stimulus)) return stored;
    // The server may have numbered the id, because the set had one like it.
    const id = stimulus.id === earlier.stimulus.id ? stored.id : stimulus.id;
    const over = { method: "PUT", url: stored.url, revision: stored.revision };
    return send({ ...write, ...over, stimulus: { ...stimulus, id } }, earlier);
  }

  return { deliver, unanswered: () => unanswered };
}
