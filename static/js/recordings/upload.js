/** Sending files one at a time, so that each has its own progress and fails alone. */

import { csrfToken, request } from "../dashboard/http.js";
import { element, find } from "../dom.js";
import { followAnalyses } from "./live.js";

/** @param {HTMLElement} panel With `data-new`, the first file starts a collection. */
export function acceptFiles(panel) {
  const input = find("[type=file]", HTMLInputElement, panel);
  const list = find(".uploads", HTMLElement, panel);
  const limit = Number(panel.dataset.bytes);
  let room = Number(panel.dataset.room);
  let address = "new" in panel.dataset ? "" : (panel.dataset.upload ?? "");
  let [queue, waiting, newPage] = [Promise.resolve(), 0, ""];

  async function startCollection() {
    const collection = await request("POST", panel.dataset.upload ?? "", {
      title: find("[name=title]", HTMLInputElement, panel).value.trim() || "Recordings",
      method: find("[name=method]", HTMLSelectElement, panel).value,
    });
    [address, newPage] = [`${panel.dataset.upload}/${collection.slug}/recordings`, collection.page];
  }

  /** @param {File} file */
  function objection(file) {
    if (file.size > limit)
      return `The file is larger than the limit of ${limit >> 20} MB. Split it.`;
    if (!file.size) return "The file is empty.";
    return room > 0 ? "" : "The collection is full. Start another.";
  }

  /** @param {File} file */
  function add(file) {
    const bar = element("progress", { value: 0, "aria-label": `Upload of ${file.name}` });
    const status = element("span", { class: "hint" }, "Waiting");
    const row = element("li", {}, element("span", {}, file.name), bar, status);
    list.append(row);
    /** @param {string} problem */
    function fail(problem) {
      row.className = "message error";
      row.textContent = problem.startsWith(file.name) ? problem : `${file.name}: ${problem}`;
    }
    if (objection(file)) return fail(objection(file));
    room--;
    waiting++;
    queue = queue.then(async () => {
      try {
        if (!address) await startCollection();
        await send(address, file, (share) => {
          bar.value = share;
          status.textContent = share < 1 ? `${Math.floor(100 * share)}%` : "Storing…";
        });
        status.textContent = "Uploaded";
        if (!newPage) followAnalyses();
      } catch (error) {
        room++;
        fail(/** @type {Error} */ (error).message);
      }
      if (--waiting || !newPage) return;
      if (!list.querySelector(".error")) return location.assign(newPage);
      list.querySelector("li:has(a)")?.remove();
      const link = element("a", { href: newPage, class: "button primary" }, "Open the collection");
      list.append(element("li", {}, link));
    });
  }

  /** @param {FileList | null | undefined} files */
  function addAll(files) {
    for (const file of files ?? []) add(file);
    input.value = "";
    list.scrollIntoView({ block: "nearest" });
  }

  input.addEventListener("change", () => addAll(input.files));
  // A file may be dropped anywhere: one that missed the panel would replace the page.
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      panel.classList.toggle("dragging", name === "dragover");
      if (name === "drop") addAll(event.dataTransfer.files);
    });
  }
  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
}

/**
 * `fetch` cannot report an upload's progress.
 * @param {string} address
 * @param {File} file
 * @param {(share: number) => void} onProgress
 * @returns {Promise<void>}
 */
function send(address, file, onProgress) {
  const [sending, body] = [new XMLHttpRequest(), new FormData()];
  body.append("file", file);
  return new Promise((resolve, reject) => {
    sending.upload.addEventListener("progress", ({ loaded, total }) => onProgress(loaded / total));
    sending.addEventListener("loadend", () => {
      const { status, response } = sending;
      if (status === 201) return resolve();
      const cause = status ? `The server answered ${status}.` : "It could not be sent. Try again.";
      reject(new Error(response?.detail ?? cause));
    });
    sending.open("POST", address);
    sending.responseType = "json";
    sending.setRequestHeader("X-CSRFToken", csrfToken());
    sending.send(body);
  });
}
