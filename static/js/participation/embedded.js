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
 */
export async function previewTrial(container, script, { scene, asks }, mediaFolder) {
  const frame = frameIn(container, script);
  const trial = { scene: sceneOf(script, scene, mediaFolder + scene.sha256), asks };
  try {
    for (;;) await runTrial(frame, script, trial, CLOCK);
  } catch {
    frame.show(element("p", { class: "message error" }, script.wording.labels.unplayable));
  }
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
