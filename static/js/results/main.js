/** The results and plan pages: figures, and the stimulus behind any point or row. */

import { showFigure } from "./figures.js";
import { playStimulus } from "./stimulus.js";

for (const figure of document.querySelectorAll("figure")) showFigure(figure, playStimulus);

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.play) playStimulus(target.dataset.play);
});
