/** Fetching a whole reply, however long that takes, as long as it keeps coming. */

const LONGEST_SILENCE_MS = 15_000;

/**
 * @param {string} url
 * @param {RequestInit} [request]
 * @param {(share: number) => void} [onProgress] called only if the reply states its length
 * @returns {Promise<{status: number, body: Blob}>}
 */
export async function download(url, request, onProgress) {
  const stalled = new AbortController();
  const watch = () => setTimeout(() => stalled.abort(), LONGEST_SILENCE_MS);
  let timer = watch();
  try {
    const { status, headers, body } = await fetch(url, { ...request, signal: stalled.signal });
    const [reader, length] = [body?.getReader(), Number(headers.get("Content-Length"))];
    const chunks = [];
    for (let received = 0; reader; ) {
      const { done, value } = await reader.read();
      if (done) break;
      clearTimeout(timer);
      timer = watch();
      chunks.push(value);
      received += value.length;
      if (length) onProgress?.(received / length);
    }
    return { status, body: new Blob(chunks, { type: headers.get("Content-Type") ?? "" }) };
  } finally {
    clearTimeout(timer);
  }
}
