/** The copies that let a participant reload while offline. Browsers keep them only on HTTPS. */

const CACHE = "chaselab";

let keeping = Promise.resolve();

/** Keep this page and its files. Its address holds the recruiter id, so wait for consent. */
export function keepPage() {
  async function keep() {
    const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
    const files = new Set(loaded.filter((url) => url.includes("/static/")));
    await navigator.serviceWorker.register("/s/offline-worker.js");
    await (await caches.open(CACHE)).addAll([location.href, ...files]);
  }
  keeping = keep().catch(() => {}); // reloading then needs the network
}

/**
 * Remove a study's page, whichever ids its address holds.
 * @param {string} link
 */
export async function dropPage(link) {
  async function drop() {
    await (await caches.open(CACHE)).delete(`/s/${link}/`, { ignoreSearch: true });
  }
  const tryToDrop = () => drop().catch(() => {}); // a browser without the cache kept nothing
  keeping.then(tryToDrop); // a copy may still be on its way
  await tryToDrop();
}
