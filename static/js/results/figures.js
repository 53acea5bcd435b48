/** Drawing, switching and saving the figures of templates/results/figure.html. */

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
  const buttons = [...figure.querySelectorAll("button")];
  const views = buttons.filter((button) => button.dataset.view);

  const pressed = () => views.find((button) => button.ariaPressed === "true");

  /** A fresh copy each time, because Plotly writes into what it is given. */
  function chosen() {
    return { ...embedded(`${figure.id}-data`)[pressed()?.dataset.view ?? 0], config: CONFIG };
  }

  async function draw() {
    nearby.disconnect();
    clearTimeout(later);
    const spec = chosen();
    plot.style.height = `${spec.layout.height}px`;
    // The page's background shows through, with its hint that a wide figure scrolls.
    Object.assign(spec.layout, { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" });
    const drawn = await Plotly.newPlot(plot, spec);
    drawn.on("plotly_click", (/** @type {{points: {customdata?: string}[]}} */ { points }) => {
      if (points[0].customdata) onPoint(points[0].customdata);
    });
  }

  /** @param {DOMStringMap} choice the file's type, and the scale that gives its printed size */
  function save({ save: format, scale }) {
    const spec = chosen();
    return Plotly.downloadImage(spec, {
      format,
      filename: [figure.dataset.figure, pressed()?.dataset.name].filter(Boolean).join("-"),
      width: Number(figure.dataset.savedWidth),
      height: spec.layout.height,
      scale: Number(scale),
    });
  }

  const nearby = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && draw(),
    { rootMargin: "400px" },
  );
  nearby.observe(figure);
  const later = setTimeout(draw, OFF_SCREEN_DELAY_MS);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (button.dataset.save) return save(button.dataset);
      for (const view of views) view.ariaPressed = String(view === button);
      return draw();
    });
  }
}
