/** What the browser remembers across reloads. */

/**
 * @typedef {object} Store
 * @property {(key: string) => any} get undefined if there is no such key
 * @property {(key: string, value: unknown) => void} set undefined removes the key
 * @property {(key: string, value: unknown) => void} setInTab no other tab or later visit sees it
 * @property {() => string[]} keys
 */

/**
 * Keep values in local storage, which tabs share. Browsers that block cookies block that too, and
 * it can be full; then values go into the tab's history entry, which also survives a reload.
 * @param {() => Storage} storage
 * @param {{state: any, replaceState: (state: any, unused: string) => void}} history
 * @returns {Store}
 */
export function createStore(storage, history) {
  /** @type {Record<string, unknown>} */
  const fallback = { ...history.state };

  /**
   * @template Result
   * @param {(storage: Storage) => Result} use
   * @returns {Result | undefined} undefined if storage is blocked or full
   */
  function attempt(use) {
    try {
      return use(storage());
    } catch {
      return undefined;
    }
  }

  function saveFallback() {
    try {
      history.replaceState(fallback, "");
    } catch {
      // The history has its limits too. The values then last as long as the page.
    }
  }

  return {
    get: (key) => fallback[key] ?? attempt((local) => JSON.parse(local.getItem(key) ?? "")),
    set(key, value) {
      const kept = attempt((local) => {
        if (value === undefined) local.removeItem(key);
        else local.setItem(key, JSON.stringify(value));
        return true;
      });
      if (kept && !(key in fallback)) return;
      if (kept || value === undefined) delete fallback[key];
      else fallback[key] = value;
      saveFallback();
    },
    setInTab(key, value) {
      fallback[key] = value;
      saveFallback();
    },
    keys: () => [...new Set([...Object.keys(fallback), ...(attempt(Object.keys) ?? [])])],
  };
}
