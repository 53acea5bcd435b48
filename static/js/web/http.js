/** Calls from researchers' pages to the server. */

import { find } from "./dom.js";

/**
 * Send JSON or form data, and read JSON. A refusal throws an Error with the server's message,
 * and the status as its cause. If no whole reply arrives, the Error has no cause.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body]
 * @param {string} [key] from `newKey`. The server carries out a write with one key only once.
 * @returns {Promise<any>}
 */
export async function request(method, url, body, key) {
  const isForm = body instanceof FormData;
  const response = await send(url, {
    method,
    headers: {
      ...(key ? { "Idempotency-Key": key } : {}),
      ...(isForm ? {} : { "Content-Type": "application/json" }),
    },
    body: isForm ? body : JSON.stringify(body),
  });
  return response.status === 204 ? null : response.json().catch(noReply);
}

/**
 * As `fetch`, for a reply that is not JSON. It refuses as `request` does.
 * @param {string} url
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function send(url, options) {
  const headers = { "X-CSRFToken": csrfToken(), ...options.headers };
  const response = await fetch(url, { ...options, headers }).catch(noReply);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  const cause = response.status;
  throw new Error(refusal?.detail ?? `The server answered with error ${cause}.`, { cause });
}

/**
 * Post files as `request` would, with the progress that `fetch` cannot report.
 * @param {string} url
 * @param {FormData} body
 * @param {(share: number) => void} onProgress
 * @param {string} [key]
 * @returns {Promise<any>}
 */
export async function upload(url, body, onProgress, key) {
  const sending = new XMLHttpRequest();
  sending.upload.addEventListener("progress", ({ loaded, total }) => onProgress(loaded / total));
  sending.open("POST", url);
  sending.responseType = "json";
  sending.setRequestHeader("Accept", "application/json");
  sending.setRequestHeader("X-CSRFToken", csrfToken());
  if (key) sending.setRequestHeader("Idempotency-Key", key);
  sending.send(body);
  await new Promise((ended) => sending.addEventListener("loadend", ended));
  const { status: cause, response } = sending;
  if (!cause) noReply();
  if (cause < 300 && response) return response;
  const unexplained = "The upload was not accepted. Reload the page, and try again.";
  throw new Error(response?.detail ?? unexplained, { cause });
}

/**
 * Replace the browser's own words, such as "Failed to fetch".
 * @returns {never}
 */
function noReply() {
  throw new Error("There was no reply from the server. Check your connection.");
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
