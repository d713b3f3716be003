// The row of the alignment that all views point at.

const listeners = new Set();
let row = null;

export const cursor = {
  get row() {
    return row;
  },
  moveTo(next) {
    row = next;
    for (const listener of listeners) listener();
  },
  follow(listener) {
    listeners.add(listener);
  },
};
