/** The dialogs of templates/web/parts/save_stimuli.html: one for a stimulus, one for the set. */

import { createPlayer } from "../stimuli/player.js";
import { element, embedded, find, parseHtml } from "../web/dom.js";
import { send } from "../web/http.js";
import { download, tasksIn } from "./dialogs.js";
import { columnsToFit, drawSheet, splitIntoSheets } from "./sheets.js";
import { COLUMN_MM, dots, fitCanvas, PAGE_HEIGHT_MM, printablePng, whitePaper } from "./stills.js";
import { makeVideo } from "./videos.js";

/** @import { Card, Shown, Work } from "./types.js" */

/** @type {Shown} */
const shown = embedded("shown-as");

/**
 * @param {HTMLElement} link from save_stimulus.html
 * @returns {Card}
 */
function cardOf(link) {
  const clip = find("[data-clip]", HTMLElement, link.closest(".card") ?? link);
  return {
    ...JSON.parse(link.dataset.stimulusCard ?? ""),
    scene: JSON.parse(`${clip.dataset.clip}`),
  };
}

/** @param {HTMLDialogElement} dialog */
function offerStimuli(dialog) {
  const run = tasksIn(dialog);
  const preview = find("canvas", HTMLCanvasElement, dialog);
  const moment = find("[name=moment]", HTMLInputElement, dialog);
  const width = find("[name=width]", HTMLSelectElement, dialog);
  const [still, video] = ["still", "video"].map((name) =>
    find(`[name=${name}]`, HTMLButtonElement, dialog),
  );

  /** @param {Card} card */
  async function open({ id, scene }) {
    const canvas = element("canvas");
    const player = createPlayer(canvas, scene, shown);
    dialog.addEventListener("close", player.close, { once: true });
    find("h2 span", HTMLElement, dialog).textContent = id;
    whitePaper(1, 1, preview);
    for (const part of dialog.querySelectorAll("[data-for]")) {
      const kinds = part.getAttribute("data-for")?.split(" ");
      part.toggleAttribute("hidden", !kinds?.includes("url" in scene ? scene.kind : "drawn"));
    }

    /** The preview is the very picture that is saved. */
    async function draw() {
      const { aspect, unit } = await player.opened;
      const time = moment.valueAsNumber;
      const words = unit === "step" ? `step ${time}` : `${time.toFixed(2)} s`;
      find("[data-moment]", HTMLElement, dialog).textContent = words;
      fitCanvas(canvas, aspect, dots(Number(width.value)), dots(PAGE_HEIGHT_MM));
      await player.show(time, true);
      whitePaper(canvas.width, canvas.height, preview).drawImage(canvas, 0, 0);
      return words.replace(" ", unit === "step" ? "-" : "");
    }

    // Opening has already said so if the file cannot be shown.
    moment.oninput = width.oninput = () => draw().catch(() => {});
    still.onclick = () =>
      run(async () => {
        const when = await draw();
        const isUsual = moment.value === moment.defaultValue;
        return download(await printablePng(preview), `${id}${isUsual ? "" : `-${when}`}.png`);
      });
    video.onclick = () =>
      run(async (work) => {
        if (!("url" in scene)) {
          return download(await makeVideo(scene, shown, `${video.dataset.url}`, work), `${id}.mp4`);
        }
        const file = await (await send(`${scene.url}`, { signal: work.signal })).blob();
        return download(file, `${id}.${file.type.replace("video/", "")}`);
      });

    const clip = await player.opened;
    const end = Math.ceil(clip.length * 100 - 1e-6) / 100;
    Object.assign(moment, { max: end, step: clip.unit === "step" ? 1 : 0.01 });
    moment.value = moment.defaultValue = String(clip.video ? 0 : end);
    await draw();
  }

  for (const link of document.querySelectorAll("[data-stimulus-card]")) {
    link.addEventListener("click", () => {
      dialog.showModal();
      run(() => open(cardOf(/** @type {HTMLElement} */ (link))));
    });
  }
}

/** @param {HTMLDialogElement} dialog */
function offerSheet(dialog) {
  const run = tasksIn(dialog);
  const { name, note = "", pages } = dialog.dataset;
  const columns = find("[name=columns]", HTMLSelectElement, dialog);
  const factors = find("[name=factors]", HTMLInputElement, dialog);
  const arrangement = () => ({ columns: Number(columns.value), factors: factors.checked });
  /** @type {Card[] | undefined} */
  let cards;

  /** @param {Work} work */
  async function sheets(work) {
    if (!cards) {
      cards = await wholeSet(Number(pages), work);
      columns.value = String(columnsToFit(cards, factors.checked));
    }
    return splitIntoSheets(cards, arrangement());
  }

  const preview = () =>
    run(async (work) => {
      const all = await sheets(work);
      const sheet = await drawSheet(all[0], arrangement(), shown, note, work);
      // An image shrinks more smoothly than a canvas.
      const image = element("img", { src: sheet.toDataURL(), alt: "" });
      find("[data-preview]", HTMLElement, dialog).replaceChildren(image);
      const size = `${2 * COLUMN_MM} × ${Math.round((100 * sheet.height) / dots(100))} mm`;
      return all[1] ? `The set takes ${all.length} sheets. This is the first: ${size}.` : size;
    });

  columns.onchange = factors.onchange = preview;
  find("[name=sheet]", HTMLButtonElement, dialog).onclick = () =>
    run(async (work) => {
      const all = await sheets(work);
      for (const [n, own] of all.entries()) {
        const png = await printablePng(await drawSheet(own, arrangement(), shown, note, work));
        const saved = download(png, `${name}-sheet${all[1] ? `-${n + 1}` : ""}.png`);
        if (!all[1]) return saved;
      }
      return `Saved ${all.length} sheets.`;
    });
  find("[data-open-sheet]", HTMLButtonElement).addEventListener("click", () => {
    dialog.showModal();
    preview();
  });
}

/**
 * The cards of the page's first gallery. One with several pages has each fetched in turn.
 * @param {number} pages
 * @param {Work} work
 */
async function wholeSet(pages, work) {
  const cards = [];
  for (let number = 1; number <= pages; number++) {
    work.report(`Loading page ${number} of ${pages}…`, (number - 1) / pages);
    const reply = pages > 1 && (await send(`?page=${number}`, { signal: work.signal }));
    const page = reply ? parseHtml(await reply.text()) : document;
    const links = page.querySelector(".gallery")?.querySelectorAll("[data-stimulus-card]") ?? [];
    if (!links.length) throw new Error("The stimuli could not be loaded. Reload the page.");
    cards.push(...[...links].map((link) => cardOf(/** @type {HTMLElement} */ (link))));
  }
  return cards;
}

offerStimuli(find("#save-stimulus", HTMLDialogElement));
offerSheet(find("#save-sheet", HTMLDialogElement));
