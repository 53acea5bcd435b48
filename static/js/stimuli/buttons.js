/** The buttons of the `clip_player` tag: a still that plays when it is pressed. */

import { element, embedded, find } from "../web/dom.js";
import { createPlayer } from "./player.js";

/**
 * @param {HTMLElement} button
 * @returns {{play: () => void, stop: () => void}}
 */
export function attachPlayer(button) {
  const canvas = find("canvas", HTMLCanvasElement, button);
  const scene = JSON.parse(button.dataset.clip ?? "");
  /** @type {import("./player.js").Player | undefined} */
  let player;
  const opened = () => (player ??= createPlayer(canvas, scene, embedded("shown-as")));
  const apologise = () =>
    button.replaceChildren(element("p", { class: "hint" }, "This browser cannot show the file."));

  const play = () => void opened().play().catch(apologise);
  function stop() {
    player?.close();
    player = undefined;
  }
  button.addEventListener("click", play);

  // A gallery can hold more videos than a browser will decode, so each is open only while near.
  const observer = new IntersectionObserver(
    (changes) => {
      if (!changes.at(-1)?.isIntersecting) stop();
      else if (!player) opened().poster().catch(apologise);
    },
    { rootMargin: "100%" },
  );
  if (scene.url) observer.observe(button);
  else opened().poster();
  return { play, stop };
}
