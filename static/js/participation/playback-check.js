/** Finding out before the trials, not after them, that a device is too slow for the study. */

import { element } from "../web/dom.js";
import { createClip, sceneOf } from "./clip.js";

/** @import { Clock, Play } from "../stimuli/playback.js" */
/** @import { Point, TrackScene } from "../stimuli/types.js" */
/** @import { Stage } from "./stage.js" */
/** @import { ChoppyRule, Script } from "./types.js" */

const MAX_PLAYS = 12;
/** One or two freezes can be bad luck, however strict the study's rule is. */
const MIN_CHOPPY_TO_FAIL = 3;

/** @type {TrackScene} A disc that goes once round a circle, and so gives no stimulus away. */
const CIRCLE = {
  kind: "tracks",
  background: [3, 3],
  fps: 30,
  paths: [
    Array.from({ length: 46 }, (_, frame) => {
      const angle = (2 * Math.PI * frame) / 45;
      return /** @type {Point} */ ([1.5 + Math.sin(angle), 1.5 - Math.cos(angle)]);
    }),
  ],
};

/** This device is too slow for the study. */
export class Incompatible extends Error {}

/**
 * Whether a device keeps to the study's rule on choppy trials, judged from its plays so far.
 * @param {Play[]} plays
 * @param {ChoppyRule} rule
 * @returns {boolean | undefined} undefined if it takes another play to tell
 */
export function isSmoothEnough(plays, { gap_ms, max_percent }) {
  const choppy = plays.filter((play) => play.longest_gap_ms > gap_ms).length;
  if (plays.length && 100 * choppy <= max_percent * plays.length) return true;
  if (choppy >= MIN_CHOPPY_TO_FAIL && 100 * choppy > max_percent * MAX_PLAYS) return false;
  return plays.length >= MAX_PLAYS ? true : undefined;
}

/**
 * Play an animation until the device has passed or failed. Most have passed already.
 * @param {Stage} stage
 * @param {Script} script
 * @param {Clock} clock
 * @param {Play[]} earlier how the example and the practice trials played
 * @throws {Incompatible}
 */
export async function checkPlayback(stage, script, clock, earlier) {
  const rule = script.choppy;
  if (!rule || isSmoothEnough(earlier, rule)) return;
  if (script.trials.every(({ scene }) => scene.kind === "image")) return;
  const { example } = script;
  const scene = example && !example.sha256 ? sceneOf(script, example) : CIRCLE;
  const clip = createClip(script, scene, clock);
  const heading = element("h1", {}, stage.wording.labels.playback_check);
  stage.show(element("section", { class: "trial" }, clip.element, element("div", {}, heading)));

  const plays = [...earlier];
  while (isSmoothEnough(plays, rule) === undefined) {
    const play = await clip.play();
    if (!play) return; // the person has withdrawn
    plays.push(play);
  }
  if (!isSmoothEnough(plays, rule)) throw new Incompatible();
}
