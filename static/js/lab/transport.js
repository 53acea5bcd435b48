/** Playing and scrubbing. */

import { play, steadyPlayhead, UNMONITORED_CLOCK } from "../stimuli/playback.js";
import { find } from "../web/dom.js";
import { capitalised } from "./words.js";

const [STEP_MS, LEAD_IN_MS] = [1100, 300];

/** @param {() => void} onChange */
export function createTransport(onChange) {
  const button = find("#play", HTMLButtonElement);
  const slider = find("#time", HTMLInputElement);
  let [time, steps, unit] = [0, 0, "step"];
  /** @type {object | null} */
  let playing = null;

  /** @param {number} at */
  function show(at) {
    time = Math.min(Math.max(at, 0), steps);
    slider.max = String(steps);
    slider.valueAsNumber = Math.floor(time);
    button.textContent = playing ? "Pause" : "Play";
    button.disabled = slider.disabled = steps === 0;
    find("#time-label", HTMLElement).textContent =
      `${capitalised(unit)} ${Math.floor(time)} of ${steps}`;
    onChange();
  }

  /** @param {number} at */
  function stopAt(at) {
    playing = null;
    show(at);
  }

  slider.addEventListener("input", () => stopAt(slider.valueAsNumber));
  button.addEventListener("click", async () => {
    if (playing) return stopAt(Math.floor(time));
    const [mine, from] = [{}, time < steps ? time : 0];
    playing = mine;
    const abandoned = () => playing !== mine;
    const stretch = { from, to: steps, lead_in_ms: LEAD_IN_MS };
    await play(stretch, steadyPlayhead(from, STEP_MS), show, UNMONITORED_CLOCK, abandoned);
    if (!abandoned()) stopAt(steps);
  });

  return {
    time: () => time,
    seek: stopAt,
    /**
     * @param {number} length the clip's steps
     * @param {string} counted what a step is called
     * @param {number} at
     */
    load(length, counted, at) {
      [steps, unit] = [length, counted];
      stopAt(Math.floor(at));
    },
  };
}
