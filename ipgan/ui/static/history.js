// Undo and redo, over values that are never changed in place.

const MAX_STEPS = 200;
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class History {
  #gesture = null;

  constructor({ past = [], present, future = [] }) {
    Object.assign(this, { past, present, future });
  }

  /** Changes in a row with the same `gesture`, such as one drag of a slider, are one step. */
  record(next, gesture = null) {
    if (isSame(next, this.present)) return;
    if (!gesture || gesture !== this.#gesture) {
      this.past = [...this.past, this.present].slice(-MAX_STEPS);
    }
    [this.present, this.future, this.#gesture] = [next, [], gesture];
    if (isSame(next, this.past.at(-1))) {
      // The gesture has come back to where it began.
      this.past.pop();
      this.endGesture();
    }
  }

  endGesture() {
    this.#gesture = null;
  }

  undo() {
    this.#move(this.past, this.future);
  }

  redo() {
    this.#move(this.future, this.past);
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.present);
    this.present = from.pop();
    this.endGesture();
  }
}
