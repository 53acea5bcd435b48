/** The shapes that the server sends. experiment_app/participation/script.py makes them. */

/** @import { Square } from "../maze/draw.js" */

/**
 * @typedef {object} Wording
 * @property {string} language
 * @property {string} direction
 * @property {Record<string, string>} pages HTML that the server has made safe
 * @property {Record<string, string>} labels plain text
 *
 * @typedef {{maze: number, red: Square[], green: Square[]}} ScriptClip
 * @typedef {{text: string, options: string[], correct: number}} Question
 * @typedef {{gap_ms: number, max_percent: number}} ChoppyRule
 *
 * @typedef {object} Script
 * @property {Wording} wording
 * @property {{step_ms: number, lead_in_ms: number, max_replays: number, midway_break: boolean}} procedure
 * @property {boolean} [reports_webdriver] missing from a copy that an earlier release left here
 * @property {ChoppyRule | null} [choppy] likewise
 * @property {string[]} options
 * @property {Question[]} questions
 * @property {number} tries
 * @property {ScriptClip} example
 * @property {ScriptClip | null} practice
 * @property {{before: number, answer: string, clip: ScriptClip}[]} attention
 * @property {ScriptClip[]} trials
 * @property {string[][]} mazes
 *
 * @typedef {{code: string, url: string}} Exit
 *
 * @typedef {object} Run
 * @property {string} token
 * @property {string} receipt
 * @property {Script} script
 * @property {Record<string, any>} stored what the server holds, by path, such as "trials/3"
 * @property {Exit & {page: string} | null} ending
 *
 * @typedef {object} Page
 * @property {string} link the study's name in its address
 * @property {string} digest
 * @property {Wording} wording
 * @property {{pilot_key: string, recruiter: string, recruiter_id: string, recruiter_session: string}} arrival
 * @property {string} arrival_hash
 * @property {boolean} shared_computer
 * @property {boolean} recruited whether a service sent this person
 * @property {Record<string, Exit>} exits by the name of the last page
 * @property {string} erase_url
 * @property {Script | null} preview
 *
 * @typedef {{status: number, data: any}} Reply
 * @typedef {(method: string, path: string, token: string, body?: unknown) => Promise<Reply>} Send
 *   It rejects unless the server itself gave a final answer.
 */

export {};
