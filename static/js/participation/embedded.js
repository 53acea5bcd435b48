/** Participants' own screens inside a researcher's page. They store nothing and take no focus. */

import { UNMONITORED_CLOCK } from "../stimuli/playback.js";
import { element } from "../web/dom.js";
import { sceneOf } from "./clip.js";
import { runQuestionnaire } from "./questionnaire.js";
import { runTrial } from "./trial.js";

/** @import { Frame } from "./stage.js" */
/** @import { Script, ScriptPage, ScriptTrial } from "./types.js" */

const CLOCK = { ...UNMONITORED_CLOCK, now: () => performance.now(), hiddenMs: () => 0 };

/**
 * Show a trial, and again each time that it is answered, until the container gets other content.
 * @param {HTMLElement} container
 * @param {Script} script
 * @param {ScriptTrial} trial
 * @param {string} mediaFolder the address that a video's or image's checksum is added to
 * @param {boolean} [skipsAhead] whether to start where the first questions are asked
 */
export async function previewTrial(container, script, { scene, asks }, mediaFolder, skipsAhead) {
  const frame = frameIn(container, script);
  const trial = { scene: sceneOf(script, scene, mediaFolder + scene.sha256), asks };
  try {
    if (skipsAhead) await runTrial(frame, script, trial, CLOCK, { notes: alreadyWatched() });
    for (;;) await runTrial(frame, script, trial, CLOCK);
  } catch {
    frame.show(element("p", { class: "message error" }, script.wording.labels.unplayable));
  }
}

/** Notes which say that the clip has been played up to its first stop. */
function alreadyWatched() {
  const play = { shown_ms: 0, frames: 0, longest_gap_ms: 0, interruptions: 0 };
  const viewing = { stops: [{ play, reachedAt: 0 }], replays: 0, cutShort: 0 };
  return { read: () => viewing, write() {} };
}

/**
 * @param {HTMLElement} container
 * @param {Script} script
 * @param {ScriptPage} page
 */
export async function previewQuestionnaire(container, script, page) {
  const frame = frameIn(container, script);
  for (;;) await runQuestionnaire(frame, script, page);
}

/**
 * @param {HTMLElement} container
 * @param {Script} script
 * @returns {Frame}
 */
function frameIn(container, { wording }) {
  const box = element("div", { class: "embedded", lang: wording.language, dir: wording.direction });
  container.replaceChildren(box);
  return {
    keyboard: box,
    isCovered: () => false,
    refocus() {},
    show(screen) {
      screen.tabIndex = -1;
      box.replaceChildren(screen);
    },
  };
}
