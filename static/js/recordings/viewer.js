/** Playback, timeline and narrative, all showing one time. */

import { element, embedded, find } from "../web/dom.js";
import { request } from "../web/http.js";
import { drawArena, drawTimeline, nameWidth } from "./drawing.js";
import { clock, lastUpTo, momentAt } from "./moments.js";

/** @import { Moment, Player, Stretch } from "./types.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 5, 10];
const MAX_DESCRIBED = 6;
const VERBS = { approach: "approaches", avoid: "avoids", chase: "chases", follow: "follows" };
const KEY_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** @param {HTMLElement} viewer */
export function openViewer(viewer) {
  /** @type {Player} */
  const player = embedded("player");
  const arena = find(".arena", HTMLCanvasElement, viewer);
  const timeline = find(".timeline", HTMLElement, viewer);
  const rows = find("canvas", HTMLCanvasElement, timeline);
  const slider = find("input", HTMLInputElement, timeline);
  const play = find("[data-play]", HTMLButtonElement, viewer);
  const flip = find("[data-flip]", HTMLInputElement, viewer);
  const speed = find("select", HTMLSelectElement, viewer);
  const now = find("[data-now]", HTMLElement, viewer);
  const list = find(".episodes", HTMLElement, viewer);
  const episodes = [...list.querySelectorAll("button")];
  const episodeStarts = episodes.map((episode) => Number(episode.dataset.start));
  /** @type {Map<number, Stretch | null>} null while it loads */
  const stretches = new Map();
  let [time, frame] = [0, 0];

  /** @param {number} at */
  async function load(at) {
    if (stretches.has(at) || at >= player.starts.length) return;
    stretches.set(at, null);
    try {
      const url = viewer.dataset.windows?.replace(/0\?/, `${at}?`) ?? "";
      stretches.set(at, await request("GET", url));
      show(time);
    } catch {
      stretches.delete(at);
      setPlaying(false);
      now.textContent = "This part could not be loaded. Press Play or reload the page.";
    }
  }

  /** @param {number} at */
  function show(at) {
    time = Math.min(Math.max(at, 0), player.duration);
    slider.value = String(time);
    slider.ariaValueText = clock(time);
    timeline.style.setProperty("--share", String(time / player.duration || 0));
    const shown = `${clock(time)} / ${clock(player.duration)}`;
    find("[data-time]", HTMLElement, viewer).textContent = shown;
    markEpisode(episodes[lastUpTo(episodeStarts, time)], list);

    const current = lastUpTo(player.starts, time);
    for (const kept of stretches.keys()) if (Math.abs(kept - current) > 2) stretches.delete(kept);
    const stretch = stretches.get(current);
    if (!stretch) return void load(current);
    if (frame) load(current + 1);
    const moment = momentAt(stretch, time, player.longestStep);
    // A carried ball shares its carrier's flight, and would double every arrow.
    moment.actions = moment.actions.filter(
      ({ agent, kind }) => agent !== player.ball || kind !== "avoid",
    );
    const spell = player.spells.find(([, start, end]) => start <= time && time < end);
    drawArena(arena, player, moment, spell?.[0], flip.checked);
    now.textContent = describe(moment, player.names);
  }

  /** @param {boolean} playing */
  function setPlaying(playing) {
    cancelAnimationFrame(frame);
    play.textContent = playing ? "Pause" : "Play";
    if (playing && time >= player.duration) time = 0;
    let last = performance.now();
    function advance() {
      frame = requestAnimationFrame(advance);
      const passed = Math.min(performance.now() - last, 250) / 1000;
      last = performance.now();
      const loaded = stretches.get(lastUpTo(player.starts, time));
      show(time + (loaded ? passed * Number(speed.value) : 0));
      if (time >= player.duration) setPlaying(false);
    }
    frame = playing ? requestAnimationFrame(advance) : 0;
  }

  // A time lapse starts at a speed that shows a few samples a second.
  const usual = player.rate > 0 && player.rate < 1 ? 10 ** Math.ceil(-Math.log10(player.rate)) : 1;
  for (const factor of SPEEDS) {
    speed.append(
      element("option", { value: usual * factor, selected: factor === 1 }, `${usual * factor}×`),
    );
  }
  const rowCount = player.timeline.length + player.lanes.length;
  const rowHeight = rowCount > 16 ? 11 : 18;
  timeline.style.setProperty("--height", `${Math.max(rowHeight * rowCount, 28)}px`);
  timeline.style.setProperty("--names", `${nameWidth(player)}px`);

  play.addEventListener("click", () => setPlaying(!frame));
  arena.addEventListener("click", () => setPlaying(!frame));
  flip.addEventListener("change", () => show(time));
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  slider.addEventListener("keydown", (event) => {
    const step = KEY_STEPS[/** @type {keyof typeof KEY_STEPS} */ (event.key)];
    if (!step) return;
    event.preventDefault();
    show(time + step * Math.min(usual, player.duration / 20));
  });
  for (const [at, episode] of episodes.entries()) {
    episode.addEventListener("click", () => {
      show(episodeStarts[at]);
      arena.scrollIntoView({ block: "nearest" });
    });
  }
  new ResizeObserver(() => {
    drawTimeline(rows, player);
    show(time);
  }).observe(arena);
}

/**
 * Only the list scrolls, never the page.
 * @param {HTMLElement | undefined} episode
 * @param {HTMLElement} list
 */
function markEpisode(episode, list) {
  if (!episode || episode.ariaCurrent) return;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  episode.ariaCurrent = "true";
  const top = episode.offsetTop - list.scrollTop;
  if (top < 0 || top + episode.offsetHeight > list.clientHeight) {
    list.scrollTop = episode.offsetTop - list.clientHeight / 4;
  }
}

/**
 * @param {Moment} moment
 * @param {string[]} names
 */
function describe({ actions }, names) {
  const said = actions.map(
    ({ agent, target, kind }) => `${names[agent]} ${VERBS[kind]} ${names[target]}`,
  );
  const more = said.length > MAX_DESCRIBED ? [`${said.length - MAX_DESCRIBED} more`] : [];
  const listed = [...said.slice(0, MAX_DESCRIBED), ...more].join(" · ");
  return `Now: ${listed || "no one approaches or avoids anyone"}.`;
}
