/** What a browser keeps about a visit once the person has agreed, and how it forgets it. */

import { dropPage } from "./offline.js";

/** @import { Store } from "./store.js" */
/** @import { Page, Run } from "./types.js" */

/**
 * @typedef {object} Visit
 * @property {string} token
 * @property {Run} [run] the latest copy; absent until the server has confirmed the enrolment
 * @property {string} [arrivalHash] stands for the link, without the ids in it
 */

const VISIT = "chaselab:visit:";
const FAILED = "chaselab:failed-check:";

/** @param {Page} page */
export function visitKey({ link, arrival }) {
  return `${VISIT}${link}:${arrival.pilot_key}:${arrival.recruiter_id}`;
}

/**
 * @param {Store} store
 * @returns {Visit[]}
 */
export function allVisits(store) {
  return store
    .keys()
    .filter((key) => key.startsWith(VISIT))
    .map(store.get)
    .filter(Boolean);
}

/**
 * Remove a run's visit, its answers and the copy of its page.
 * @param {Store} store
 * @param {string} token
 */
export async function forgetRun(store, token) {
  const keys = store.keys().filter((key) => store.get(key)?.token === token);
  for (const key of keys) store.set(key, undefined);
  const visits = keys.filter((key) => key.startsWith(VISIT));
  await Promise.all(visits.map((key) => dropPage(key.slice(VISIT.length).split(":")[0])));
}

/**
 * Forget a run that its participant erased. Where a link has no submission id, the server cannot
 * know them again, so it is the browser that notes a failed comprehension check.
 * @param {Store} store
 * @param {string} token
 */
export function forgetWithdrawn(store, token) {
  const visit = allVisits(store).find((one) => one.token === token);
  if (visit?.arrivalHash && visit.run?.ending?.page === "failed_check") {
    store.set(FAILED + visit.arrivalHash, true);
  }
  return forgetRun(store, token);
}

/**
 * @param {Store} store
 * @param {Page} page
 */
export function failedBefore(store, page) {
  return Boolean(store.get(FAILED + page.arrival_hash));
}
