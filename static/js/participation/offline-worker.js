/** Lets a participant reload while offline. The network always comes first. */

const worker = /** @type {any} */ (globalThis);

worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const { request } = event;
  if (request.method !== "GET" || new URL(request.url).pathname.startsWith("/api/")) return;
  const copy = () => caches.match(request, { ignoreVary: true });
  event.respondWith(
    fetch(request).then(
      async (response) => (response.status >= 500 && (await copy())) || response,
      async () => (await copy()) ?? Response.error(),
    ),
  );
});
