/** The belief plot and the heat map. This runs after Plotly, which playback need not wait for. */

import { showFigure } from "../results/figures.js";

for (const figure of document.querySelectorAll("figure")) showFigure(figure, () => {});
