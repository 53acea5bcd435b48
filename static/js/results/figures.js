/** Drawing, switching and saving the figures of templates/results/figure.html. */

import { download } from "../downloads/dialogs.js";
import { printablePng, whitePaper } from "../downloads/stills.js";
import { embedded, find } from "../web/dom.js";

const { Plotly } = /** @type {any} */ (window);
const CONFIG = { displayModeBar: false, responsive: true };
const OFF_SCREEN_DELAY_MS = 1000;

/**
 * Figures near the screen are drawn first, so that long pages open quickly; the rest follow.
 * @param {HTMLElement} figure
 * @param {(stimulus: string) => void} onPoint called when a stimulus's point is clicked
 */
export function showFigure(figure, onPoint) {
  const plot = find(".plot", HTMLElement, figure);
  const problem = find("[role=alert]", HTMLElement, figure);
  const menu = figure.querySelector("select");
  const buttons = [...figure.querySelectorAll("button")];
  const switches = buttons.filter((button) => !button.dataset.save);
  const views = [...(menu?.options ?? switches)].map((each) => each.value);
  const specs = embedded(`${figure.id}-data`);

  const chosenView = () =>
    menu?.value ?? switches.find((button) => button.ariaPressed === "true")?.value ?? "";

  /**
   * A fresh copy each time, because Plotly writes into what it is given. Nothing if the view had
   * to be fetched and could not be.
   * @param {string} view
   */
  async function specOf(view) {
    const number = Math.max(views.indexOf(view), 0);
    figure.ariaBusy = "true";
    specs[number] ??= await fetch(`${figure.dataset.address}&view=${encodeURIComponent(view)}`)
      .then((response) => response.json())
      .catch(() => null);
    if (view === chosenView()) {
      figure.ariaBusy = "false";
      problem.hidden = Boolean(specs[number]);
    }
    return specs[number] && { ...structuredClone(specs[number]), config: CONFIG };
  }

  async function draw() {
    nearby.disconnect();
    clearTimeout(later);
    const view = chosenView();
    const spec = await specOf(view);
    if (view !== chosenView()) return;
    if (!spec) return Plotly.purge(plot);
    plot.style.height = `${spec.layout.height}px`;
    // The page's background shows through, with its hint that a wide figure scrolls.
    Object.assign(spec.layout, { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" });
    const drawn = await Plotly.newPlot(plot, spec);
    drawn.on("plotly_click", (/** @type {{points: {customdata?: string}[]}} */ { points }) => {
      if (points[0].customdata) onPoint(points[0].customdata);
    });
  }

  /** @param {DOMStringMap} choice the file's type, and the scale that gives its printed size */
  async function save({ save: format, scale }) {
    const view = chosenView();
    const spec = await specOf(view);
    if (!spec) return;
    const words = view.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const filename = [figure.dataset.figure, ...words].join("-");
    const width = Number(figure.dataset.savedWidth);
    const options = { format, filename, width, height: spec.layout.height, scale: Number(scale) };
    if (format !== "png") return Plotly.downloadImage(spec, options);
    download(await printable(await Plotly.toImage(spec, options)), `${filename}.png`);
  }

  const nearby = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && draw(),
    { rootMargin: "400px" },
  );
  nearby.observe(figure);
  const later = setTimeout(draw, OFF_SCREEN_DELAY_MS);
  menu?.addEventListener("change", draw);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (button.dataset.save) return save(button.dataset);
      for (const each of switches) each.ariaPressed = String(each === button);
      return draw();
    });
  }
}

/**
 * Plotly's PNG states no resolution, so a word processor would place it at three times its size.
 * @param {string} address of the PNG
 */
async function printable(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const paper = whitePaper(image.width, image.height);
  paper.drawImage(image, 0, 0);
  return printablePng(paper.canvas);
}
