/** The results and power analysis pages: figures, and the stimulus behind any point or row. */

import { showFigure } from "./figures.js";
import { playStimulus } from "./stimulus.js";

for (const figure of document.querySelectorAll("figure")) showFigure(figure, playStimulus);

document.addEventListener("click", ({ target }) => {
  const id = target instanceof Element && target.closest("[data-play]")?.getAttribute("data-play");
  if (id) playStimulus(id);
});
