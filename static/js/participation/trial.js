/** One trial: watch the clip up to each pause, and to its end, and answer what is asked there. */

import { element } from "../web/dom.js";
import { createClip } from "./clip.js";
import { NO_NOTES } from "./drafts.js";
import { createTrialForm } from "./trial-form.js";

/** @import { Answer } from "../questions/types.js" */
/** @import { Clock, Play } from "../stimuli/playback.js" */
/** @import { Scene } from "../stimuli/types.js" */
/** @import { Notes } from "./drafts.js" */
/** @import { Frame } from "./stage.js" */
/** @import { Ask, Script } from "./types.js" */

/**
 * @typedef {Clock & {now: () => number, hiddenMs: () => number}} TrialClock
 * @typedef {Play & {answers: Answer[], rt_ms: number, replays: number, hidden_ms: number}} Outcome
 *
 * @typedef {object} Stop What has happened at a pause, or at the end.
 * @property {Play} play the first full play of the stretch that leads to it
 * @property {number} reachedAt in ms since 1970, because a reload restarts the page's clock
 * @property {string[]} [drafts]
 * @property {Answer[]} [answers] once these are here, they stand
 * @property {number} [rt_ms]
 *
 * @typedef {object} Viewing What has been seen and answered of one trial. It is kept across
 *   reloads and shared between tabs, so that neither gives an extra play or a second answer.
 * @property {Stop[]} stops those that have been reached
 * @property {number} replays
 * @property {number} cutShort plays that ended because the page was closed or reloaded
 */

/** The largest measure that the server stores. */
const MAX_MEASURE = 2 ** 31 - 1;

/**
 * If something else takes the trial off the screen, as a withdrawal does, it never ends.
 * @param {Frame} stage
 * @param {Script} script
 * @param {{scene: Scene, asks: Ask[]}} trial
 * @param {TrialClock} clock
 * @param {{instruction?: string, notes?: Notes<Viewing>}} [options]
 * @returns {Promise<Outcome>}
 * @throws {import("../stimuli/media.js").Unplayable}
 */
export async function runTrial(stage, script, { scene, asks }, clock, options = {}) {
  const { instruction, notes = NO_NOTES } = options;
  const clip = createClip(script, scene, clock);
  const form = createTrialForm(stage, script, instruction);
  const screen = element("section", { class: "trial" }, clip.element, form.element);
  const maxReplays = scene.kind === "image" ? 0 : script.procedure.max_replays;
  const now = () => performance.timeOrigin + clock.now();
  const hiddenBefore = clock.hiddenMs();
  let wasPlaying = Boolean(notes.read());
  /** @type {Viewing} */
  let viewing = notes.read() ?? { stops: [], replays: 0, cutShort: 0 };

  /** @param {(viewing: Viewing) => unknown} change made to the latest that any tab has noted */
  function note(change) {
    viewing = notes.read() ?? viewing;
    change(viewing);
    if (screen.isConnected) notes.write(viewing);
  }

  /** @param {number} to */
  function replay(to) {
    note((latest) => {
      if (latest.replays >= maxReplays) return;
      latest.replays++;
      clip.play({ to }).catch(() => {}); // it has been seen once, so it can still be answered
    });
    form.replay.disabled = viewing.replays >= maxReplays;
    if (form.replay.disabled) screen.focus({ preventScroll: true });
    clip.element.scrollIntoView({ block: "nearest" }); // with large text, the screen scrolls
  }

  /**
   * @param {number} n the stop's number
   * @param {number} from
   * @param {number} to
   */
  async function watch(n, from, to) {
    note((latest) => Object.assign(latest, { cutShort: latest.cutShort + Number(wasPlaying) }));
    const play = (await clip.play({ from, to })) ?? (await never());
    note(({ stops }) => stops[n] ?? stops.push({ play, reachedAt: now() }));
  }

  /**
   * @param {number} n
   * @param {number} at
   */
  async function answer(n, at) {
    form.replay.disabled = viewing.replays >= maxReplays;
    form.replay.onclick = () => replay(at);
    const answers = await form.ask(viewing.stops[n].drafts, (drafts) =>
      note(({ stops }) => Object.assign(stops[n], { drafts })),
    );
    const rt_ms = now() - viewing.stops[n].reachedAt;
    note(({ stops }) => stops[n].answers ?? Object.assign(stops[n], { answers, rt_ms }));
  }

  form.replay.hidden = maxReplays === 0;
  stage.show(screen);
  // The clip plays to its end even if nothing is asked there: the rules count on its whole length.
  const times = [...new Set([...asks.map(timeOf), Infinity])];
  for (const [n, at] of times.entries()) {
    if (viewing.stops[n]?.answers) continue;
    const own = asks.filter((ask) => timeOf(ask) === at);
    form.lock(own);
    if (n) stage.refocus(screen);
    const drawn = viewing.stops[n] ? clip.show(at) : watch(n, times[n - 1] ?? 0, at);
    wasPlaying = false;
    await drawn;
    if (own.length) await answer(n, at);
  }
  return outcomeOf(viewing, clock.hiddenMs() - hiddenBefore);
}

/** @param {Ask} ask */
const timeOf = (ask) => ask.at ?? Infinity;

/** @returns {Promise<never>} */
const never = () => new Promise(() => {});

/**
 * The response time adds up the stops', each counted from the end of the first play up to it.
 * @param {Viewing} viewing
 * @param {number} hiddenMs
 * @returns {Outcome}
 */
function outcomeOf({ stops, replays, cutShort }, hiddenMs) {
  /** @param {number} value */
  const measure = (value) => Math.min(Math.max(Math.round(value), 0), MAX_MEASURE);
  /** @param {(stop: Stop) => number} part */
  const total = (part) => measure(stops.reduce((sum, stop) => sum + part(stop), 0));
  return {
    answers: stops.flatMap((stop) => stop.answers ?? []),
    rt_ms: total((stop) => stop.rt_ms ?? 0),
    replays,
    shown_ms: total(({ play }) => play.shown_ms),
    frames: total(({ play }) => play.frames),
    longest_gap_ms: measure(Math.max(...stops.map(({ play }) => play.longest_gap_ms))),
    hidden_ms: measure(hiddenMs),
    interruptions: total(({ play }) => play.interruptions) + cutShort,
  };
}
