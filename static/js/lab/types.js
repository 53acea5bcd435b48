/**
 * @import { Square } from "../stimuli/types.js"
 * @import { Labels } from "./labels.js"
 *
 * @typedef {"a" | "b"} Role
 * @typedef {{rows: string[], a: Square[], b: Square[]}} Drawing never changed in place
 * @typedef {{agent: Role, step: number, reason: string}} Fault
 *
 * @typedef {{drawing: Drawing, labels: Labels}} Work
 * @typedef {{url: string, title?: string}} Destination of a save; only a new set has a title
 * @typedef {{id: string, revision: number, page: string, url: string}} Saved
 *
 * @typedef {object} Write one request that saves a stimulus
 * @property {Destination} destination what the researcher chose
 * @property {Drawing & {id: string}} stimulus
 * @property {number | null} revision
 * @property {string} method
 * @property {string} url
 * @property {string} key
 *
 * @typedef {object} Draft
 * @property {Work} work
 * @property {number | null} revision the one on which the work is based
 * @property {Write | null} unanswered a save that got no reply
 *
 * @typedef {object} Reasoning one model's, as experiment_app/lab/api/explaining.py describes it
 * @property {number[][]} p_approach
 * @property {number[][] | null} p_believes_approach
 * @property {number[][][][]} moves
 * @property {string} shades
 * @property {number[][][][]} value_ranges
 * @property {number[][][][]} routes
 *
 * @typedef {object} Reply
 * @property {Fault[]} faults
 * @property {string} obstacle
 * @property {number} steps
 * @property {Record<string, Reasoning> | null} models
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
