/** One of a script's clips on a canvas, played with the study's timing. */
import { createPlayer } from "../maze/player.js";
import { element } from "../web/dom.js";

/** @import { Clock } from "../maze/playback.js" */
/** @import { Script, ScriptClip } from "./types.js" */

/**
 * @param {Script} script
 * @param {ScriptClip} clip
 * @param {Clock} clock
 */
export function createClip({ wording, mazes, procedure }, clip, clock) {
  const canvas = element("canvas", { role: "img", "aria-label": wording.labels.animation });
  const player = createPlayer(canvas, { ...clip, rows: mazes[clip.maze] }, procedure, clock);
  return { canvas, player };
}
