/** Loading videos and images whole, before their trials, so that the network never stalls a play. */

/** @import { Connection } from "./connection.js" */
/** @typedef {ReturnType<typeof createPreloader>} Preloader */

/** Files are loaded ahead until they take this much memory. The next two always are. */
export const AHEAD_BYTES = 64 * 2 ** 20;
const ALWAYS_AHEAD = 2;

/**
 * Files are known by their checksums.
 * @param {(file: string, onProgress: (share: number) => void) => Promise<Blob>} load it may fail
 * @param {Connection["keepTrying"]} keepTrying
 */
export function createPreloader(load, keepTrying) {
  /** @type {Map<string, {url: string, bytes: number}>} */
  const held = new Map();
  /** @type {string[]} */
  let upcoming = [];
  /** @type {{file: string, resolve: (url: string) => void, onProgress: (share: number) => void} | undefined} */
  let awaited;
  let loading = Promise.resolve();

  /**
   * Drop the files that are not needed soon.
   * @returns {string | undefined} the next one to load
   */
  function tidy() {
    const soon = new Set();
    let bytes = 0;
    for (const file of upcoming) {
      if (bytes >= AHEAD_BYTES && soon.size >= ALWAYS_AHEAD) break;
      soon.add(file);
      bytes += held.get(file)?.bytes ?? 0;
    }
    for (const [file, { url }] of held) {
      if (soon.has(file)) continue;
      URL.revokeObjectURL(url);
      held.delete(file);
    }
    return [...soon].find((file) => !held.has(file));
  }

  /** Each try chooses afresh, so a file that fails never holds up an earlier one. */
  async function loadNext() {
    const file = tidy();
    if (!file) return false;
    const blob = await load(file, (share) => file === awaited?.file && awaited.onProgress(share));
    const url = URL.createObjectURL(blob);
    held.set(file, { url, bytes: blob.size });
    if (file === awaited?.file) awaited.resolve(url);
    return true;
  }

  return {
    /** @param {string[]} files all that are still to be shown, in order, with the present one */
    expect(files) {
      upcoming = [...new Set(files)];
      tidy();
      loading = loading.then(async () => {
        while (await keepTrying(loadNext));
      });
    },

    /**
     * @param {string} file
     * @returns {string | undefined} its address in memory, if it is loaded
     */
    find: (file) => held.get(file)?.url,

    /**
     * @param {string} file one that is expected, and not loaded yet
     * @param {(share: number) => void} onProgress
     * @returns {Promise<string>} its address in memory
     */
    wait: (file, onProgress) =>
      new Promise((resolve) => {
        awaited = { file, resolve, onProgress };
      }),
  };
}
