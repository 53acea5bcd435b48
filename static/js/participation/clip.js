/** A scene as participants see it: with the study's timing and words. */

import { createPlayer } from "../stimuli/player.js";
import { button, element } from "../web/dom.js";

/** @import { Clock } from "../stimuli/playback.js" */
/** @import { Scene } from "../stimuli/types.js" */
/** @import { Script, ScriptScene } from "./types.js" */

/**
 * @param {Script} script
 * @param {ScriptScene} scene
 * @param {string} [url] of its video or image
 * @returns {Scene}
 */
export function sceneOf(script, scene, url) {
  return /** @type {any} */ ({ ...scene, background: script.backgrounds[scene.background], url });
}

/**
 * @param {Script} script
 * @param {Scene} scene
 * @param {Clock} clock
 */
export function createClip({ wording: { labels }, procedure }, scene, clock) {
  const kindsLabel = "description" in scene && (scene.description || labels[scene.kind]);
  const canvas = element("canvas", { role: "img", "aria-label": kindsLabel || labels.animation });
  const frame = element("div", { class: "picture" }, canvas);
  const removeButton = () => frame.querySelector("button")?.remove();

  /** @returns {Promise<void>} */
  function askToPlay() {
    /** @type {Promise<void>} */
    const pressed = new Promise((resolve) => {
      frame.appendChild(button(labels.play, resolve, { class: "primary" })).focus();
    });
    return pressed.then(removeButton);
  }

  const player = createPlayer(canvas, scene, { timing: procedure, clock, labels, askToPlay });
  // Leaving the page changes its size too, whatever screen or ending takes its place.
  let wasShown = false;
  new ResizeObserver(() => {
    if (wasShown && !frame.isConnected) player.close();
    wasShown = frame.isConnected;
  }).observe(frame);
  return {
    ...player,
    element: frame,
    /** @type {typeof player.play} */
    play(stretch) {
      removeButton();
      return player.play(stretch);
    },
  };
}
