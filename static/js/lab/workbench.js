/** An editor's page, for any kind of stimulus: drawing, saving, and the models' view. */

import { element, find } from "../web/dom.js";
import { openDraft } from "./drafts.js";
import { createEditor } from "./editor.js";
import { Edits, same } from "./edits.js";
import { createLabels } from "./labels.js";
import { createSaving } from "./saving.js";
import { createThinking } from "./thinking.js";
import { createTransport } from "./transport.js";
import { moment, NAMES } from "./words.js";

/** @import { Square } from "../stimuli/types.js" */
/** @import { Draft, Fault, Kind, Reply, Work } from "./types.js" */

const MAX_FAULTS_LISTED = 4;

/**
 * @template Drawing
 * @param {any} start what experiment_app/lab/views/editor.py puts in the page
 * @param {Kind<Drawing>} kind
 */
export function openWorkbench(start, kind) {
  const { id, maze, factors } = start.stimulus;
  /** @type {Work} */
  const saved = {
    drawing: kind.open(start.stimulus),
    labels: { id, maze, factors: Object.entries(factors) },
  };
  const storage = openDraft(start.account);
  const draft = resumed(storage.read(), saved, start.revision);
  const faults = find("#fault-list", HTMLElement);
  /** @type {Square[]} Where the last answer found faults. */
  let illegal = [];
  /** @type {Fault[]} */
  let listed = [];

  /** @type {Edits<Drawing>} */
  const edits = new Edits(draft.work.drawing, () => {
    refresh(editor.time() ?? transport.time());
    noteChange();
  });
  const transport = createTransport(() => {
    editor.show(transport.time(), illegal);
    thinking.showStep(Math.floor(transport.time()));
  });
  // Solving every half-painted wall would only delay the answer for the finished one.
  const editor = createEditor(kind, edits, transport.seek, () => thinking.update(edits.present));
  const thinking = createThinking(start, kind, showFaults);
  const labels = createLabels(draft.work.labels, () => noteChange());
  const readWork = () => ({ drawing: edits.present, labels: labels.read() });
  const noteChange = createSaving(saved, draft, readWork, storage.write, kind.entry);
  refresh(Number(new URLSearchParams(location.search).get("step") ?? Infinity) || 0);

  /** @param {Drawing} drawing */
  function marks(drawing) {
    return kind.marks?.(drawing, listed) ?? [];
  }

  /** @param {number} time */
  function refresh(time) {
    const drawing = edits.present;
    illegal = marks(drawing).filter((square) => illegal.includes(square));
    faults.ariaBusy = "true";
    thinking.update(drawing, editor.isPainting());
    transport.load(kind.steps(drawing), kind.unit(drawing), time);
  }

  /**
   * @param {Drawing} drawing
   * @param {Reply} reply
   */
  function showFaults(drawing, reply) {
    listed = reply.faults;
    illegal = marks(drawing);
    editor.show(transport.time(), illegal);
    const lines = reply.faults.map(({ agent, step, reason }) => {
      const subject = agent ? `${NAMES[agent]} ` : "";
      return `✕ ${moment(step, kind.unit(drawing))}: ${subject}${reason}.`;
    });
    if (lines.length > MAX_FAULTS_LISTED + 1) {
      lines.splice(MAX_FAULTS_LISTED, Infinity, `…and ${lines.length - MAX_FAULTS_LISTED} more.`);
    }
    const notes = kind.notes?.(drawing, reply) ?? [];
    faults.replaceChildren(
      lines.length ? element("p", { class: "message error" }, lines.join("\n")) : "",
      notes.length ? element("p", { class: "message warning" }, notes.join(" ")) : "",
    );
    faults.ariaBusy = "false";
  }
}

/**
 * A draft is obsolete once the server holds the same, unless a copy of it is still unconfirmed.
 * @param {Draft | null} stored
 * @param {Work} saved
 * @param {number | null} revision
 * @returns {Draft}
 */
function resumed(stored, saved, revision) {
  if (stored && (!same(stored.work, saved) || stored.unanswered?.method === "POST")) return stored;
  return { work: saved, revision, unanswered: null };
}
