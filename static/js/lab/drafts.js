/** Unsaved work, kept in this tab's storage for the account that drew it. */

/** @import { Draft } from "./types.js" */

const PREFIX = "lab draft ";

/**
 * The draft of the stimulus on this page. Other accounts' drafts are deleted.
 * @param {number} account
 */
export function openDraft(account) {
  const own = `${PREFIX}${account} `;
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX) && !key.startsWith(own)) sessionStorage.removeItem(key);
  }
  const stimulus = new URLSearchParams(location.search).get("stimulus") ?? "";
  const key = `${own}${location.pathname}${stimulus}`;
  return {
    /** @returns {Draft | null} */
    read: () => JSON.parse(sessionStorage.getItem(key) ?? "null"),
    /** @param {Draft | null} draft */
    write(draft) {
      if (draft) sessionStorage.setItem(key, JSON.stringify(draft));
      else sessionStorage.removeItem(key);
    },
  };
}
