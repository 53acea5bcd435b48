/**
 * @import { Square } from "../../stimuli/types.js"
 *
 * @typedef {{rows: string[], a: Square[], b: Square[]}} Drawing
 *
 * @typedef {object} Reasoning one model's, as experiment_app/lab/api/explaining.py describes it
 * @property {number[][]} p_approach
 * @property {number[][] | null} p_believes_approach
 * @property {number[][][][]} moves
 * @property {string} shades
 * @property {number[][][][]} value_ranges
 * @property {number[][][][]} routes
 *
 * @typedef {object} View what the researcher is looking at
 * @property {Drawing} drawing
 * @property {Record<string, Reasoning>} models
 * @property {string} model
 * @property {number} agent 0 for a, 1 for b
 * @property {number} step how many steps have been taken
 * @property {number} steps how many the models read
 * @property {Square[]} moves the directions, in the server's order
 * @property {Record<string, string[]>} descriptions each model's traits, the broadest first
 */
export {};
