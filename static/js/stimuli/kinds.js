/** The kinds of stimulus, by the names that models_engine/stimuli gives them. */

import { openBoxes } from "./boxes.js";
import { openImage } from "./image.js";
import { openMaze } from "./mazes.js";
import { openTracks } from "./tracks.js";
import { openVideo } from "./video.js";

/** @import { Clip, Scene } from "./types.js" */

/** @type {Record<Scene["kind"], (scene: any) => Clip | Promise<Clip>>} */
const KINDS = {
  mazes: openMaze,
  boxes: openBoxes,
  tracks: openTracks,
  video: openVideo,
  image: openImage,
};

/**
 * @param {Scene} scene
 * @returns {Promise<Clip>}
 * @throws {import("./media.js").Unplayable}
 */
export async function openScene(scene) {
  return KINDS[scene.kind](scene);
}
