/**
 * @import { Layout } from "../stimuli/grid.js"
 * @import { Square } from "../stimuli/types.js"
 * @import { Labels } from "./labels.js"
 * @import { Reasoning } from "./mazes/types.js"
 *
 * @typedef {"a" | "b"} Role
 * @typedef {{agent?: Role, step: number, reason: string}} Fault
 *
 * @typedef {{drawing: any, labels: Labels}} Work
 * @typedef {{url: string, title?: string}} Destination of a save; only a new set has a title
 * @typedef {{id: string, revision: number, page: string, url: string}} Saved
 *
 * @typedef {object} Write one request that saves a stimulus
 * @property {Destination} destination what the researcher chose
 * @property {{id: string}} stimulus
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
 * @typedef {Record<string, (number | null)[]>} Posteriors by agent, or "" for the clip
 *
 * @typedef {object} Reading
 * @property {string} model
 * @property {{hypothesis: string, p: Posteriors}[]} curves
 * @property {string} refusal
 * @property {string} failure
 *
 * @typedef {object} Reply as experiment_app/lab/api/explaining.py describes it
 * @property {Fault[]} faults
 * @property {string} obstacle
 * @property {number} steps
 * @property {Reading[]} readings
 * @property {Record<string, Reasoning> | null} models
 *
 * @typedef {object} Series a line of the chart, and a row of its table
 * @property {string} name
 * @property {string} description
 * @property {Posteriors} p
 * @property {number} look which colour and dashes it has
 *
 * @typedef {(to: Square, point: Square) => unknown} Drag
 *
 * @typedef {object} Tool What it does may return a promise, and later input then waits for that.
 * @property {string} hint
 * @property {string} clears what the Clear button says
 * @property {(square: Square, point: Square) => Drag | null} press begins a stroke, which is at
 *   once dragged to the same place. `point` is that place in fractions of a square.
 * @property {() => Record<string, (() => unknown) | false>} commands by the id of their buttons
 * @property {() => number} [time] the moment to show while it is used; by default, any
 * @property {(way: Square, cursor: Square) => unknown} [onShiftArrow] in place of dragging
 * @property {(way: Square) => unknown} [onArrow] in place of moving a cursor
 * @property {() => string[]} [said] what a screen reader then hears, in place of the cursor's square
 * @property {boolean} [picksUp] Space picks something up, and puts it down again
 * @property {boolean} [paints] the models wait until its stroke ends
 * @property {boolean} [walks] a drag enters a square only near its centre
 */

/**
 * What one kind of stimulus brings to the editor.
 * @template Drawing
 * @typedef {object} Kind
 * @property {(stimulus: any) => Drawing} open from what the server stores
 * @property {(drawing: Drawing) => object} entry to what the server takes
 * @property {(drawing: Drawing) => [number, number]} size rows and columns
 * @property {(drawing: Drawing) => number} steps
 * @property {(drawing: Drawing) => string} unit what `steps` counts
 * @property {(bench: Bench<Drawing>) => Record<string, Tool>} tools by their radio buttons' values
 * @property {Record<string, Setting<Drawing>>} settings by the id of their fields
 * @property {(canvas: HTMLCanvasElement, drawing: Drawing, time: number) => Layout} draw
 * @property {(drawing: Drawing, square: Square, time: number) => string[]} describe what is there
 * @property {(drawing: Drawing, reply: Reply) => string[]} [notes] what else to warn of
 * @property {(drawing: Drawing, faults: Fault[]) => Square[]} [marks] where to put crosses
 * @property {(reply: Reply) => Series[]} [moreSeries]
 * @property {(shown: Shown<Drawing>) => void} show fills in its own parts of the models' panel
 */

/**
 * @template Drawing
 * @typedef {object} Bench What tools work with.
 * @property {import("./edits.js").Edits<Drawing>} edits
 * @property {(reason: string, square?: Square) => void} refuse shown until the next input
 */

/**
 * @template Drawing
 * @typedef {{get: (drawing: Drawing) => number | string,
 *   set: (drawing: Drawing, value: any) => Drawing}} Setting
 */

/**
 * @template Drawing
 * @typedef {object} Shown An answer, and what the researcher is looking at in it.
 * @property {Drawing} drawing
 * @property {Reply} reply
 * @property {Series[]} series
 * @property {Role} agent
 * @property {number} step
 */
export {};
