/** The panel that shows what the models make of the drawing, and keeps in step with it. */

import { find } from "../web/dom.js";
import { pause, request } from "../web/http.js";
import { askLatest } from "./latest.js";
import { createParameters } from "./parameters.js";
import { seriesOf, showAbsent, showPosteriors } from "./posteriors.js";
import { ROLES } from "./words.js";

/** @import { Group } from "./parameters.js" */
/** @import { Kind, Reply, Role } from "./types.js" */

const SIGNED_OUT = "You were signed out. Reload the page: this tab keeps your changes.";

/**
 * @template Drawing
 * @param {{hypothesis: string, descriptions: [string, string][], parameters: Group[]}} start
 * @param {Kind<Drawing>} kind
 * @param {(drawing: Drawing, reply: Reply) => void} onReply
 */
export function createThinking(start, kind, onReply) {
  const [panel, obstacle, reasoning] = ["#thinking", "#obstacle", "#reasoning"].map((id) =>
    find(id, HTMLElement),
  );
  const readParameters = createParameters(start.parameters, () => update(current));
  /** @type {{drawing: Drawing, reply: Reply} | null} */
  let shown = null;
  /** @type {Drawing} */
  let current;
  let time = 0;

  function render() {
    if (!shown) return;
    const { drawing, reply } = shown;
    const series = seriesOf(reply.readings, start.hypothesis, start.descriptions);
    series.push(...(kind.moreSeries?.(reply) ?? []));
    const judged = ROLES.filter((role) => series.some(({ p }) => role in p));
    if (judged.length > 1) find("#agents", HTMLElement).hidden = false;
    const chosen = /** @type {Role} */ (find("[name=agent]:checked", HTMLInputElement).value);
    const agent = judged.length === 1 ? judged[0] : chosen;
    const view = { drawing, reply, series, agent, step: Math.min(time, reply.steps) };

    // Were the page to shrink, it could scroll in the middle of a stroke.
    const verdicts = find("#verdicts", HTMLElement);
    verdicts.style.minHeight = series.length ? "" : `${verdicts.offsetHeight}px`;
    obstacle.textContent = reply.obstacle;
    obstacle.hidden = !reply.obstacle;
    reasoning.hidden = !obstacle.hidden;
    showPosteriors(view, start.hypothesis, kind.unit(drawing));
    showAbsent(reply.readings);
    kind.show(view);
  }

  const ask = askLatest({
    /** @param {{drawing: Drawing, parameters: object}} question */
    send: ({ drawing, parameters }) =>
      request("POST", panel.dataset.url ?? "", { ...kind.entry(drawing), ...parameters }),
    onAnswer({ drawing }, /** @type {Reply} */ reply) {
      shown = { drawing, reply };
      panel.ariaBusy = "false";
      render();
      onReply(drawing, reply);
    },
    onFailure(error) {
      const cause = error.cause === 403 ? SIGNED_OUT : `${error.message} Trying again…`;
      const problem = `The models’ reasoning cannot be shown.\n${cause}`;
      shown = {
        drawing: current,
        reply: { faults: [], obstacle: problem, steps: 0, readings: [], models: null },
      };
      render();
    },
    pause,
  });

  /**
   * @param {Drawing} drawing
   * @param {boolean} [unfinished] mark the panel as out of date, but ask nothing yet
   */
  function update(drawing, unfinished = false) {
    current = drawing;
    panel.ariaBusy = "true";
    ask(unfinished ? null : { drawing, parameters: readParameters() });
  }

  panel.addEventListener("change", render);
  // The heading's line is as wide as the panel, and its height does not depend on the answer.
  new ResizeObserver(render).observe(find(".toolbar", HTMLElement, panel));

  return {
    update,
    /** @param {number} at */
    showStep(at) {
      if (at === time) return;
      time = at;
      render();
    },
  };
}
