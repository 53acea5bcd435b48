/** Where everyone is at a time, and what they are doing. Nothing here touches the page. */

/** @import { Action, Moment, Point, Stretch, Track } from "./types.js" */

const TRAIL_SAMPLES = 10;
const MAX_DROPOUT_SAMPLES = 30;

/**
 * The last position in rising `values` whose value is at most `value`, or 0.
 * @param {number[]} values
 * @param {number} value
 */
export function lastUpTo(values, value) {
  const found = values.findLastIndex((other) => other <= value);
  return Math.max(found, 0);
}

/**
 * Points that the tracker missed for less than `longestStep` seconds are drawn in between.
 * @param {Stretch} stretch
 * @param {number} time
 * @param {number} longestStep
 * @returns {Moment}
 */
export function momentAt(stretch, time, longestStep) {
  const { times, tracks } = stretch;
  const sample = lastUpTo(times, time);
  /** @type {Map<number, Point[]>} */
  const trails = new Map();
  for (const track of tracks) {
    const before = nearestSeen(track, sample, -1);
    if (before === null) continue;
    const after = nearestSeen(track, sample + 1, 1);
    const bridged = after !== null && times[after] - times[before] <= longestStep;
    if (!bridged && (before < sample || time - times[before] > longestStep)) continue;
    const [x, y] = pointOf(track, before);
    const [nextX, nextY] = bridged ? pointOf(track, after) : [x, y];
    const share = bridged ? (time - times[before]) / (times[after] - times[before] || 1) : 0;
    /** @type {Point[]} */
    const trail = [[x + share * (nextX - x), y + share * (nextY - y)]];
    for (let at = before; at > before - TRAIL_SAMPLES && isSeen(track, at); at--) {
      trail.push(pointOf(track, at));
    }
    trails.set(track.object, trail);
  }
  const actions = actionsAt(stretch, time).filter(
    ({ agent, target }) => trails.has(agent) && trails.has(target),
  );
  return { trails, actions };
}

/**
 * One action for each pair: a pursuit stands in for the approach that it is made of.
 * @param {Stretch} stretch
 * @param {number} time
 */
function actionsAt({ relations, pursuits = [] }, time) {
  /** @type {Map<string, Action>} */
  const byPair = new Map();
  for (const [agent, target, sign, start, end, confidence] of relations) {
    if (time < start || time >= end) continue;
    const kind = sign > 0 ? "approach" : "avoid";
    byPair.set(`${agent} ${target}`, { agent, target, kind, confidence });
  }
  for (const [agent, target, kind, start, end] of pursuits) {
    if (time < start || time >= end) continue;
    byPair.set(`${agent} ${target}`, { agent, target, kind, confidence: 1 });
  }
  return [...byPair.values()];
}

/**
 * As 1:05.2, or 1:01:05.2 from an hour up.
 * @param {number} seconds
 */
export function clock(seconds) {
  const tenths = Math.round(10 * seconds);
  const [hours, minutes] = [Math.floor(tenths / 36_000), Math.floor(tenths / 600) % 60];
  const start = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${start}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/**
 * @param {Track} track
 * @param {number} sample
 * @returns {Point}
 */
function pointOf({ first, xy }, sample) {
  return [xy[2 * (sample - first)], xy[2 * (sample - first) + 1]];
}

/**
 * @param {Track} track
 * @param {number} sample
 */
function isSeen(track, sample) {
  return pointOf(track, sample)[0] >= 0;
}

/**
 * @param {Track} track
 * @param {number} sample
 * @param {number} direction
 */
function nearestSeen(track, sample, direction) {
  for (let step = 0; step < MAX_DROPOUT_SAMPLES; step++) {
    if (isSeen(track, sample + direction * step)) return sample + direction * step;
  }
  return null;
}
