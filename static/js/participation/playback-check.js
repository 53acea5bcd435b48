/** Finding out before the trials, not after them, that a device is too slow for the study. */

import { element } from "../web/dom.js";
import { createClip } from "./clip.js";

/** @import { Clock, Play } from "../maze/playback.js" */
/** @import { Stage } from "./stage.js" */
/** @import { ChoppyRule, Script } from "./types.js" */

const MAX_PLAYS = 12;
/** One or two freezes can be bad luck, however strict the study's rule is. */
const MIN_CHOPPY_TO_FAIL = 3;

/** This device cannot show the study. */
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
 * Play the example until the device has passed or failed. Most have passed already.
 * @param {Stage} stage
 * @param {Script} script
 * @param {Clock} clock
 * @param {Play[]} earlier how the example and the practice trial played
 * @throws {Incompatible}
 */
export async function checkPlayback(stage, script, clock, earlier) {
  const rule = script.choppy;
  if (!rule || isSmoothEnough(earlier, rule)) return;
  const { labels } = stage.wording;
  const { canvas, player } = createClip(script, script.example, clock);
  const heading = element("h1", {}, labels.playback_check);
  stage.show(element("section", { class: "trial" }, canvas, element("div", {}, heading)));

  const plays = [...earlier];
  while (isSmoothEnough(plays, rule) === undefined) plays.push(await player.play());
  if (!isSmoothEnough(plays, rule)) throw new Incompatible();
}
