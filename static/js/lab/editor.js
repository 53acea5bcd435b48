/** An editor's controls: pointer, keyboard, buttons and settings. Its kind supplies the tools. */

import { element, find } from "../web/dom.js";
import { drawCross, drawCursor, shifted, within } from "./board.js";
import { inOrder, same } from "./edits.js";
import { connectSettings } from "./settings.js";

/** @import { Layout } from "../stimuli/grid.js" */
/** @import { Square } from "../stimuli/types.js" */
/** @import { Edits } from "./edits.js" */
/** @import { Drag, Kind } from "./types.js" */

/** @type {Record<string, Square>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** A dragged path enters a square only this near its centre, so that corners come out clean. */
const CATCH_RADIUS = 0.45;

/**
 * @template Drawing
 * @param {Kind<Drawing>} kind
 * @param {Edits<Drawing>} edits
 * @param {(time: number) => void} seek
 * @param {() => void} onPainted called when a stroke of walls ends
 */
export function createEditor(kind, edits, seek, onPainted) {
  const canvas = find("#board", HTMLCanvasElement);
  const [refusal, status] = ["#refusal", "#cursor"].map((id) => find(id, HTMLElement));
  const [undo, redo, clear] = ["#undo", "#redo", "#clear"].map((id) => find(id, HTMLButtonElement));
  const commands = [...find("#commands", HTMLElement).querySelectorAll("button"), clear];
  const chosenTool = () => tools[find("[name=tool]:checked", HTMLInputElement).value];
  const tools = kind.tools({
    edits,
    refuse(reason, square) {
      refusal.replaceChildren(element("p", { class: "message error" }, reason));
      refused = square ? [square] : [];
    },
  });
  let tool = chosenTool();
  /** @type {{time: number, illegal: Square[]}} */
  let scene = { time: 0, illegal: [] };
  /** @type {Square[]} */
  let refused = [];
  /** @type {Layout} */
  let layout;
  /** @type {Square} */
  let cursor = [0, 0];
  /** @type {Drag | null} */
  let drag = null;
  let [painting, pointing] = [false, false];

  /** @param {Square} square */
  const inside = (square) => within(kind.size(edits.present), square);
  // All input goes through this, so that none overtakes a move that the server is checking.
  const inTurn = inOrder((waiting) => {
    canvas.ariaBusy = String(waiting);
    render();
  });

  function render() {
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    cursor = inside(cursor);
    layout = kind.draw(canvas, edits.present, scene.time);
    for (const square of [...scene.illegal, ...refused]) drawCross(context, layout, inside(square));
    const keyboard = document.activeElement === canvas && !pointing;
    if (keyboard && !tool.onArrow) drawCursor(context, layout, cursor);
    undo.disabled = !edits.past.length;
    redo.disabled = !edits.future.length;
    const possible = tool.commands();
    for (const button of commands) button.disabled = !possible[button.id];
    clear.textContent = tool.clears;
    find("#tool-hint", HTMLElement).textContent = tool.hint;
  }

  function release() {
    drag = null;
    edits.settle();
    if (!painting) return;
    painting = false;
    onPainted();
  }

  /** Whatever the researcher does next ends the last stroke, and the message of a refusal. */
  function begin() {
    release();
    refusal.replaceChildren();
    refused = [];
  }

  const showMoment = () => tool.time && seek(tool.time());

  /**
   * @param {Square} square
   * @param {Square} point
   */
  function press(square, point = square, byPointer = false) {
    begin();
    showMoment();
    painting = byPointer && Boolean(tool.paints);
    drag = tool.press(square, point);
    return drag?.(square, point);
  }

  /** @param {PointerEvent} event */
  function pointedAt(event) {
    const box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    /** @type {Square} */
    const point = [
      ((event.clientY - box.top) * scale - layout.top) / layout.size - 0.5,
      ((event.clientX - box.left) * scale - layout.left) / layout.size - 0.5,
    ];
    /** @type {Square} */
    const square = [Math.floor(point[0] + 0.5), Math.floor(point[1] + 0.5)];
    return { point, square, offCentre: Math.hypot(point[0] - square[0], point[1] - square[1]) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    // A number that was being typed takes effect now. A moment later it would end this stroke.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const { square, point } = pointedAt(event);
    pointing = true;
    if (!event.isPrimary || event.button || !same(square, inside(square))) return;
    canvas.setPointerCapture(event.pointerId);
    inTurn(() => {
      cursor = square;
      return press(square, point, true);
    });
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.isPrimary || !canvas.hasPointerCapture(event.pointerId)) return;
    const { square, point, offCentre } = pointedAt(event);
    if (!tool.walks || offCentre < CATCH_RADIUS) inTurn(() => drag?.(inside(square), point));
  });
  canvas.addEventListener("pointerup", (event) => {
    const { square, point } = pointedAt(event);
    if (event.isPrimary) inTurn(() => drag?.(inside(square), point));
  });
  canvas.addEventListener("lostpointercapture", () => inTurn(release));

  /**
   * @param {Square} way
   * @param {boolean} shift
   */
  function useArrow(way, shift) {
    const own = tool.onArrow ?? (shift && tool.onShiftArrow);
    if (own) {
      begin();
      showMoment();
      return own(way, cursor);
    }
    if (shift && !drag) press(cursor);
    else if (!shift && !tool.picksUp) release();
    cursor = inside(shifted(cursor, way));
    return drag?.(cursor, cursor);
  }

  function useSpace() {
    if (tool.onArrow) return run("wait");
    return tool.picksUp && drag ? release() : press(cursor);
  }

  /** @param {string} id of a command's button */
  function run(id) {
    begin();
    return (tool.commands()[id] || undefined)?.();
  }

  function announce() {
    const square = tool.onArrow ? [] : [`Row ${cursor[0]}, column ${cursor[1]}`];
    const there = tool.said?.() ?? kind.describe(edits.present, cursor, Math.floor(scene.time));
    const held = tool.picksUp && drag ? ["picked up"] : [];
    status.textContent = [...square, ...there, ...held].join(", ");
  }

  canvas.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const control = document.querySelector(`[data-key~="${CSS.escape(key.toLowerCase())}"]`);
    if (key in ARROWS) inTurn(() => useArrow(ARROWS[key], shiftKey));
    else if (key === " " || key === "Enter") inTurn(useSpace);
    else if (control instanceof HTMLInputElement) control.click();
    else if (control) inTurn(() => run(control.id));
    else return;
    event.preventDefault();
    pointing = false;
    inTurn(announce);
  });
  canvas.addEventListener("keyup", ({ key }) => key === "Shift" && !pointing && inTurn(release));
  canvas.addEventListener("focus", render);
  canvas.addEventListener("blur", () => {
    pointing = false;
    inTurn(release);
  });

  /** @param {() => void} action */
  function change(action) {
    inTurn(() => {
      begin();
      action();
      showSettings();
    });
  }
  document.addEventListener("keydown", (event) => {
    const typing = document.activeElement?.closest("#details input, #parameters input, dialog");
    const key = event.key.toLowerCase();
    if (typing || !(event.ctrlKey || event.metaKey) || !["y", "z"].includes(key)) return;
    event.preventDefault();
    change(() => (key === "y" || event.shiftKey ? edits.redo() : edits.undo()));
  });
  undo.addEventListener("click", () => change(() => edits.undo()));
  redo.addEventListener("click", () => change(() => edits.redo()));
  for (const button of commands) {
    button.addEventListener("click", () => inTurn(() => run(button.id)));
  }
  find("#tools", HTMLElement).addEventListener("change", () => {
    const chosen = chosenTool();
    change(() => {
      tool = chosen;
      showMoment();
    });
  });

  const showSettings = connectSettings(kind.settings, edits, change);
  new ResizeObserver(render).observe(canvas);

  return {
    isPainting: () => painting,
    /** The moment that the present tool works on, if it has one. */
    time: () => tool.time?.(),
    /**
     * @param {number} time
     * @param {Square[]} illegal
     */
    show(time, illegal) {
      scene = { time, illegal };
      render();
    },
  };
}
