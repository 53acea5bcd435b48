/** The panel that shows the models' reasoning, and keeps it in step with the drawing. */

import { element, find } from "../web/dom.js";
import { pause, request } from "../web/http.js";
import { showGoal } from "./goals.js";
import { askLatest } from "./latest.js";
import { showPosteriors } from "./posteriors.js";
import { story } from "./story.js";

/** @import { Drawing, Reply, View } from "./types.js" */

const SIGNED_OUT = "You were signed out. Reload the page: this tab keeps your changes.";

/**
 * @param {Pick<View, "moves" | "descriptions">} constants
 * @param {(drawing: Drawing, reply: Reply) => void} onReply
 */
export function createThinking({ moves, descriptions }, onReply) {
  const panel = find("#thinking", HTMLElement);
  const [obstacle, reasoning] = ["#obstacle", "#reasoning"].map((id) => find(id, HTMLElement));
  const form = find("#parameters", HTMLFormElement);
  const sliders = [...form.querySelectorAll("input")];
  /** @param {string} name */
  const chosen = (name) => find(`[name=${name}]:checked`, HTMLInputElement).value;
  /** @type {{drawing: Drawing, reply: Reply} | null} */
  let shown = null;
  /** @type {Drawing} */
  let current;
  let step = 0;

  function render() {
    if (!shown) return;
    const { drawing, reply } = shown;
    const { models, steps } = reply;
    obstacle.textContent = reply.obstacle;
    // Were the page to shrink, it could scroll in the middle of a stroke.
    if (!models && !reasoning.hidden) obstacle.style.height = `${reasoning.offsetHeight}px`;
    obstacle.hidden = Boolean(models);
    reasoning.hidden = !models;
    if (!models) return;
    const [model, agent] = [chosen("model"), Number(chosen("agent"))];
    /** @type {View} */
    const view = {
      drawing,
      models,
      model,
      agent,
      step: Math.min(step, steps),
      steps,
      moves,
      descriptions,
    };
    const sentences = story(view).map((sentence) => element("p", {}, sentence));
    find("#story", HTMLElement).replaceChildren(...sentences);
    showGoal(view, 0);
    showGoal(view, 1);
    showPosteriors(view);
  }

  const ask = askLatest({
    /** @param {{drawing: Drawing, parameters: object}} question */
    send: ({ drawing, parameters }) =>
      request("POST", panel.dataset.url ?? "", { ...drawing, ...parameters }),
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
        reply: { faults: [], obstacle: problem, steps: 0, models: null },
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
    for (const slider of sliders) slider.nextElementSibling?.replaceChildren(slider.value);
    const parameters = Object.fromEntries(sliders.map((one) => [one.name, one.valueAsNumber]));
    ask(unfinished ? null : { drawing, parameters });
  }

  form.addEventListener("input", () => update(current));
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const slider of sliders) slider.value = slider.defaultValue;
    update(current);
  });
  panel.addEventListener("change", render);
  new ResizeObserver(render).observe(find("canvas", HTMLCanvasElement, panel));

  return {
    update,
    /** @param {number} at */
    showStep(at) {
      if (at === step) return;
      step = at;
      render();
    },
  };
}
