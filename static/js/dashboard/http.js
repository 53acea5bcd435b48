/** Calls from researchers' pages to the server. */

import { find } from "../dom.js";

/**
 * Send JSON or form data, and read JSON. A refusal throws an Error with the server's message,
 * and the status as its cause.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @param {string} [key] from `newKey`. The server carries out a write with one key only once.
 * @returns {Promise<any>}
 */
export async function request(method, url, body, signal, key) {
  const isForm = body instanceof FormData;
  const response = await fetch(url, {
    method,
    signal,
    headers: {
      "X-CSRFToken": csrfToken(),
      ...(key ? { "Idempotency-Key": key } : {}),
      ...(isForm ? {} : { "Content-Type": "application/json" }),
    },
    body: isForm ? body : JSON.stringify(body),
  });
  const data = await response.json().catch(() => null);
  const cause = response.status;
  if (!response.ok) throw new Error(data?.detail ?? `The server answered ${cause}.`, { cause });
  return data;
}

/**
 * A name for one write. Keep it until there is a reply, and send it with every retry.
 * @returns {string}
 */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** @returns {string} */
export function csrfToken() {
  return find("[data-csrf]", HTMLElement).dataset.csrf ?? "";
}

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
