/** The shapes that the server sends. experiment_app/participation/script.py makes them. */

/** @import { Question } from "../questions/types.js" */
/** @import { Scene } from "../stimuli/types.js" */

/**
 * @typedef {object} Wording
 * @property {string} language
 * @property {string} direction
 * @property {Record<string, string>} pages HTML that the server has made safe
 * @property {Record<string, string>} labels plain text
 *
 * @typedef {{kind: Scene["kind"], background: number, sha256?: string}} ScriptScene a Scene whose
 *   background is an index into the script's
 *
 * @typedef {object} Ask One thing to answer in a trial.
 * @property {number} question an index into the script's
 * @property {number | null} at the step or second of the pause; null at the end
 * @property {number} [look] that of the agent that it is about
 * @property {string} [name] the agent's, in a video or image
 *
 * @typedef {{scene: ScriptScene, asks: Ask[]}} ScriptTrial its asks are in order of time
 * @typedef {{id: string, html: string, questions: number[]}} ScriptPage
 * @typedef {{gap_ms: number, max_percent: number}} ChoppyRule
 *
 * @typedef {object} Script A `before` is the position of the trial that something precedes.
 * @property {Wording} wording
 * @property {{step_ms: number, lead_in_ms: number, max_replays: number, midway_break: boolean}} procedure
 * @property {boolean} [reports_webdriver] missing from a copy that an earlier release left here
 * @property {ChoppyRule | null} [choppy] likewise
 * @property {ScriptPage[]} before
 * @property {{text: string, options: string[], correct: number}[]} comprehension
 * @property {number} tries
 * @property {ScriptScene | null} example
 * @property {ScriptTrial[]} practice
 * @property {(ScriptTrial & {before: number, answer: string})[]} attention `answer` is the one to
 *   name, and empty in a catch trial
 * @property {{before: number, html: string}[]} blocks
 * @property {ScriptTrial[]} trials
 * @property {ScriptPage[]} after
 * @property {Question[]} questions
 * @property {unknown[]} backgrounds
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
 * @property {string} media_folder the address that a video's or image's checksum is added to
 * @property {Script | null} preview
 *
 * @typedef {{status: number, data: any}} Reply
 * @typedef {(method: string, path: string, token: string, body?: unknown) => Promise<Reply>} Send
 *   It rejects unless the server itself gave a final answer.
 */

export {};
