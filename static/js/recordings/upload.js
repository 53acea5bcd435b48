/** Sending recordings one at a time, so that each has its own progress and fails alone. */

import { element, find } from "../web/dom.js";
import { newKey, request, upload } from "../web/http.js";
import { followAnalyses } from "./live.js";

/** @param {HTMLElement} panel With `data-new`, the first file starts a collection. */
export function acceptFiles(panel) {
  const input = find("[type=file]", HTMLInputElement, panel);
  const list = find(".uploads", HTMLElement, panel);
  const group = find("[name=group]", HTMLInputElement, panel);
  const join = find("[name=join]", HTMLInputElement, panel);
  const collectionKey = newKey();
  /** @type {Map<string, string>} the keys of failed uploads, which may yet have been stored */
  const unanswered = new Map();
  const limit = Number(panel.dataset.bytes);
  let room = Number(panel.dataset.room);
  let address = "new" in panel.dataset ? "" : (panel.dataset.upload ?? "");
  let [queue, waiting, newPage] = [Promise.resolve(), 0, ""];

  async function startCollection() {
    const settings = {
      title: find("[name=title]", HTMLInputElement, panel).value.trim() || "Recordings",
      method: find("[name=method]", HTMLSelectElement, panel).value,
    };
    const url = panel.dataset.upload ?? "";
    const collection = await request("POST", url, settings, collectionKey);
    [address, newPage] = [`${panel.dataset.upload}/${collection.slug}/recordings`, collection.page];
  }

  /** @param {File[]} files */
  function objection(files) {
    const subject = files.length > 1 ? "Together, the files are" : "The file is";
    if (files.reduce((sum, file) => sum + file.size, 0) > limit)
      return `${subject} larger than the limit of ${limit >> 20} MB.`;
    if (files.some((file) => !file.size)) return `${files.length > 1 ? "A" : "The"} file is empty.`;
    return room > 0 ? "" : "The collection is full. Start another.";
  }

  /** @param {File[]} files those of one recording */
  function add(files) {
    const name = files.map((file) => file.name).join(" + ");
    const identity = JSON.stringify(files.map((file) => [file.name, file.size, file.lastModified]));
    const body = new FormData();
    for (const file of files) body.append("file", file);
    body.append("group", group.value);
    body.append("join", String(files.length > 1));
    const bar = element("progress", { value: 0, "aria-label": `Upload of ${name}` });
    const status = element("span", { class: "hint" }, "Waiting");
    const row = element("li", {}, element("span", {}, name), bar, status);
    list.append(row);
    /** @param {string} problem */
    function fail(problem) {
      row.className = "message error";
      row.textContent = problem.startsWith(files[0].name) ? problem : `${name}: ${problem}`;
    }
    if (objection(files)) return fail(objection(files));
    room--;
    waiting++;
    queue = queue.then(async () => {
      try {
        if (!address) await startCollection();
        const key = unanswered.get(identity) ?? newKey();
        unanswered.set(identity, key);
        /** @param {number} share */
        const showProgress = (share) => {
          bar.value = share;
          status.textContent = share < 1 ? `${Math.floor(100 * share)}%` : "Storing…";
        };
        await upload(address, body, showProgress, key);
        unanswered.delete(identity);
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
    const chosen = [...(files ?? [])];
    if (join.checked && chosen.length) add(chosen);
    else for (const file of chosen) add([file]);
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
