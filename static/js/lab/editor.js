/** The editor's controls: pointer, keyboard, buttons and the maze's size. */

import { find } from "../web/dom.js";
import { drawBoard, within } from "./board.js";
import { isWall, NAMES, ROLES, resized, same } from "./drawing.js";
import { HINTS, press } from "./tools.js";

/** @import { Layout } from "../stimuli/grid.js" */
/** @import { Square } from "../stimuli/types.js" */
/** @import { Edits } from "./drawing.js" */
/** @import { Tool } from "./tools.js" */

/** @type {Record<string, Square>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, Tool>} */
const TOOL_KEYS = { w: "walls", r: "a", g: "b", m: "move" };
/** A dragged path enters a square only this near its centre, so that diagonals come out clean. */
const CATCH_RADIUS = 0.45;

/**
 * @param {Edits} edits
 * @param {number} maxSteps
 * @param {() => void} onPainted called when a stroke of walls ends
 */
export function createEditor(edits, maxSteps, onPainted) {
  const canvas = find("#board", HTMLCanvasElement);
  const [height, width] = ["#height", "#width"].map((id) => find(id, HTMLInputElement));
  const [undo, redo, shorten, clear] = ["#undo", "#redo", "#shorten", "#clear"].map((id) =>
    find(id, HTMLButtonElement),
  );
  const tool = () => /** @type {Tool} */ (find("[name=tool]:checked", HTMLInputElement).value);
  const role = () => ROLES.find((one) => one === tool());
  /** @type {{time: number, illegal: Square[]}} */
  let scene = { time: 0, illegal: [] };
  /** @type {Layout} */
  let layout;
  /** @type {Square} */
  let cursor = edits.present.a[0] ?? [0, 0];
  /** @type {((to: Square) => void) | null} */
  let drag = null;
  let [painting, pointing] = [false, false];

  function render() {
    const { present } = edits;
    const [drawn, name] = [role(), tool()];
    cursor = within(present, cursor);
    const keyboard = document.activeElement === canvas && !pointing;
    layout = drawBoard(canvas, present, scene.time, scene.illegal, keyboard ? cursor : null);
    undo.disabled = !edits.past.length;
    redo.disabled = !edits.future.length;
    shorten.disabled = drawn ? !present[drawn].length : name === "walls" || longest() === 0;
    clear.textContent = drawn ? "Clear path" : name === "walls" ? "Clear walls" : "Clear paths";
    find("#tool-hint", HTMLElement).textContent = HINTS[name];
  }

  const longest = () => Math.max(edits.present.a.length, edits.present.b.length);

  function showSize() {
    height.valueAsNumber = edits.present.rows.length;
    width.valueAsNumber = edits.present.rows[0].length;
  }

  function release() {
    drag = null;
    edits.settle();
    if (!painting) return;
    painting = false;
    onPainted();
  }

  /**
   * @param {PointerEvent} event
   * @returns {{square: Square, offCentre: number}}
   */
  function pointedAt(event) {
    const box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    const row = ((event.clientY - box.top) * scale - layout.top) / layout.size - 0.5;
    const column = ((event.clientX - box.left) * scale - layout.left) / layout.size - 0.5;
    /** @type {Square} */
    const square = [Math.floor(row + 0.5), Math.floor(column + 0.5)];
    return { square, offCentre: Math.hypot(row - square[0], column - square[1]) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    const { square } = pointedAt(event);
    pointing = true;
    if (!event.isPrimary || event.button || !same(square, within(edits.present, square))) return;
    canvas.setPointerCapture(event.pointerId);
    cursor = square;
    painting = tool() === "walls";
    drag = press(tool(), edits, square, maxSteps);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.isPrimary || !canvas.hasPointerCapture(event.pointerId)) return;
    const { square, offCentre } = pointedAt(event);
    if (!role() || offCentre < CATCH_RADIUS) drag?.(within(edits.present, square));
  });
  canvas.addEventListener("pointerup", (event) => {
    if (event.isPrimary) drag?.(within(edits.present, pointedAt(event).square));
  });
  canvas.addEventListener("lostpointercapture", release);

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key means something here
   */
  function useKey({ key, shiftKey }) {
    const holding = tool() === "move" && drag;
    if (key in ARROWS) {
      if (shiftKey) drag ??= press(tool(), edits, cursor, maxSteps);
      else if (!holding) release();
      cursor = within(edits.present, [cursor[0] + ARROWS[key][0], cursor[1] + ARROWS[key][1]]);
      drag?.(cursor);
    } else if (key === " " || key === "Enter") {
      if (holding) release();
      else drag = press(tool(), edits, cursor, maxSteps);
    } else if (key === "Backspace" || key === "Delete") {
      shorten.click();
    } else if (key.toLowerCase() in TOOL_KEYS) {
      find(`[name=tool][value=${TOOL_KEYS[key.toLowerCase()]}]`, HTMLInputElement).checked = true;
      release();
    } else {
      return false;
    }
    return true;
  }

  function announce() {
    const visitors = ROLES.flatMap((one) =>
      edits.present[one].flatMap((square, step) =>
        same(square, cursor) ? [`${NAMES[one]}’s ${step ? `step ${step}` : "start"}`] : [],
      ),
    );
    const ground = isWall(edits.present, cursor) ? "wall" : "free";
    const held = tool() === "move" && drag ? ["picked up"] : [];
    const words = [`Row ${cursor[0]}, column ${cursor[1]}`, ground, ...visitors, ...held];
    find("#cursor", HTMLElement).textContent = words.join(", ");
  }

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !useKey(event)) return;
    event.preventDefault();
    pointing = false;
    announce();
    render();
  });
  canvas.addEventListener("keyup", ({ key }) => key === "Shift" && !pointing && release());
  canvas.addEventListener("focus", render);
  canvas.addEventListener("blur", () => {
    pointing = false;
    release();
    render();
  });
  document.addEventListener("keydown", (event) => {
    const typing = document.activeElement?.closest("#details input, dialog");
    const key = event.key.toLowerCase();
    if (typing || !(event.ctrlKey || event.metaKey) || !["y", "z"].includes(key)) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo).click();
  });

  /**
   * @param {HTMLElement} control
   * @param {string} type
   * @param {() => void} action
   */
  function on(control, type, action) {
    control.addEventListener(type, () => {
      release();
      action();
      showSize();
      render();
    });
  }
  on(find("#tools", HTMLElement), "change", () => {});
  on(undo, "click", () => edits.undo());
  on(redo, "click", () => edits.redo());
  on(shorten, "click", () => {
    const [drawn, { present }, keep] = [role(), edits, longest() - 1];
    const both = { a: present.a.slice(0, keep), b: present.b.slice(0, keep) };
    edits.apply({ ...present, ...(drawn ? { [drawn]: present[drawn].slice(0, -1) } : both) });
  });
  on(clear, "click", () => {
    const { present } = edits;
    const rows = present.rows.map((row) => ".".repeat(row.length));
    const cleared = { walls: { rows }, a: { a: [] }, b: { b: [] }, move: { a: [], b: [] } };
    edits.apply({ ...present, ...cleared[tool()] });
  });
  for (const input of [height, width]) {
    on(input, "change", () => {
      const side = Math.min(Math.round(input.valueAsNumber), Number(input.max));
      if (!(side >= 1)) return;
      input.valueAsNumber = side;
      edits.apply(resized(edits.present, height.valueAsNumber, width.valueAsNumber));
    });
  }
  showSize();
  new ResizeObserver(render).observe(canvas);

  return {
    isPainting: () => painting,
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
