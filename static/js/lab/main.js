/** The lab's page: an editor, and the models' reasoning about what is drawn in it. */

import { element, embedded, find } from "../web/dom.js";
import { openDraft } from "./drafts.js";
import { Edits, NAMES, same } from "./drawing.js";
import { createEditor } from "./editor.js";
import { createLabels } from "./labels.js";
import { createSaving } from "./saving.js";
import { createThinking } from "./thinking.js";
import { createTransport } from "./transport.js";

/** @import { Square } from "../stimuli/types.js" */
/** @import { Draft, Drawing, Reply, Work } from "./types.js" */

const MAX_FAULTS_LISTED = 4;
const start = embedded("start");
const { id, maze, factors, rows, a, b } = start.stimulus;
/** @type {Work} */
const saved = { drawing: { rows, a, b }, labels: { id, maze, factors: Object.entries(factors) } };
const storage = openDraft(start.account);
const draft = resumed(storage.read());
const { work } = draft;
const faults = find("#faults", HTMLElement);
/** @type {Square[]} */
let illegal = [];

const edits = new Edits(work.drawing, (before) => {
  const samePaths = same([before.a, before.b], [edits.present.a, edits.present.b]);
  refresh(samePaths ? transport.time() : Infinity);
  noteChange();
});
// Solving every half-painted wall would only delay the answer for the finished one.
const editor = createEditor(edits, start.maxSteps, () => thinking.update(edits.present));
const thinking = createThinking(start, showFaults);
const transport = createTransport(() => {
  editor.show(transport.time(), illegal);
  thinking.showStep(Math.floor(transport.time()));
});
const labels = createLabels(work.labels, () => noteChange());
const readWork = () => ({ drawing: edits.present, labels: labels.read() });
const noteChange = createSaving(saved, draft, readWork, storage.write);
const firstStep = Number(new URLSearchParams(location.search).get("step") ?? Infinity);
refresh(firstStep || 0);

/**
 * A draft is obsolete once the server holds the same, unless a copy of it is still unconfirmed.
 * @param {Draft | null} stored
 * @returns {Draft}
 */
function resumed(stored) {
  if (stored && (!same(stored.work, saved) || stored.unanswered?.method === "POST")) return stored;
  return { work: saved, revision: start.revision, unanswered: null };
}

/** @param {number} time */
function refresh(time) {
  const drawing = edits.present;
  illegal = illegal.filter((square) => [...drawing.a, ...drawing.b].includes(square));
  faults.ariaBusy = "true";
  thinking.update(drawing, editor.isPainting());
  transport.load(Math.max(drawing.a.length, drawing.b.length, 1) - 1, time);
}

/**
 * @param {Drawing} drawing
 * @param {Reply} reply
 */
function showFaults(drawing, reply) {
  illegal = reply.faults.map(({ agent, step }) => drawing[agent][step]);
  editor.show(transport.time(), illegal);
  const lines = reply.faults.map(
    ({ agent, step, reason }) => `✕ ${step ? `Step ${step}` : "Start"}: ${NAMES[agent]} ${reason}.`,
  );
  if (lines.length > MAX_FAULTS_LISTED + 1) {
    lines.splice(MAX_FAULTS_LISTED, Infinity, `…and ${lines.length - MAX_FAULTS_LISTED} more.`);
  }
  const [red, green] = [drawing.a.length - 1, drawing.b.length - 1];
  const notes = [];
  if (red !== green && Math.min(red, green) >= 0) {
    notes.push(`Saving needs equal steps: Red has ${red} and Green ${green}.`);
  }
  if (reply.models && reply.steps < Math.max(red, green)) {
    notes.push(`The models read only up to step ${reply.steps}.`);
  }
  faults.replaceChildren(
    lines.length ? element("p", { class: "message error" }, lines.join("\n")) : "",
    notes.length ? element("p", { class: "message warning" }, notes.join(" ")) : "",
  );
  faults.ariaBusy = "false";
}
