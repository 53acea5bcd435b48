/** What templates/web/parts/save_stimuli.html tells its script. */

/** @import { Scene } from "../stimuli/types.js" */

/**
 * @typedef {object} Shown How participants are shown a stimulus.
 * @property {{step_ms: number, lead_in_ms: number}} timing
 * @property {Record<string, string>} labels the wording of what is drawn
 *
 * @typedef {object} Card A stimulus in a gallery.
 * @property {string} id
 * @property {string[]} factors each as "name: level"
 * @property {Scene} scene
 *
 * @typedef {object} Work A save that takes a while.
 * @property {AbortSignal} signal
 * @property {(text: string, share?: number) => void} report
 */

export {};
