/** The history of a drawing of any kind. A drawing is never changed in place. */

const MAX_UNDO = 500;

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * Undo and redo. Everything between two calls of `settle`, such as one stroke, is one edit.
 * @template Drawing
 */
export class Edits {
  /** @type {Drawing[]} */
  past = [];
  /** @type {Drawing[]} */
  future = [];
  inStroke = false;

  /**
   * @param {Drawing} drawing
   * @param {() => void} onChange
   */
  constructor(drawing, onChange) {
    this.present = drawing;
    this.onChange = onChange;
  }

  /** @param {Drawing} drawing */
  stroke(drawing) {
    if (same(drawing, this.present)) return;
    if (!this.inStroke) this.past = [...this.past.slice(-MAX_UNDO), this.present];
    this.future = [];
    this.inStroke = true;
    this.#show(drawing);
  }

  settle() {
    this.inStroke = false;
  }

  /** @param {Drawing} drawing */
  apply(drawing) {
    this.settle();
    this.stroke(drawing);
    this.settle();
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /**
   * @param {Drawing[]} from
   * @param {Drawing[]} to
   */
  #travel(from, to) {
    const drawing = from.pop();
    if (!drawing) return;
    to.push(this.present);
    this.settle();
    this.#show(drawing);
  }

  /** @param {Drawing} drawing */
  #show(drawing) {
    this.present = drawing;
    this.onChange();
  }
}

/**
 * Runs actions in the order given: at once, unless an earlier one is still waiting for the server.
 * @param {(waiting: boolean) => void} onChange called after each action, and when one has to wait
 * @returns {(action: () => unknown) => void}
 */
export function inOrder(onChange) {
  /** @type {(() => unknown)[]} */
  const queue = [];
  return async (action) => {
    if (queue.push(action) > 1) return;
    for (; queue.length; queue.shift()) {
      try {
        const result = queue[0]();
        if (result instanceof Promise) {
          onChange(true);
          await result;
        }
      } catch (error) {
        reportError(error); // the later actions still run
      }
      onChange(queue.length > 1);
    }
  };
}
