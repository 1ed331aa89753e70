// The finished job that is on show, and what the user has done to it. Each change is told to those who listen.

import { matrixOf, rowsOf } from "../scene/models.js";

class Answer {
  job = null;
  selected = null;
  alternative = 0;
  pinned = new Set();
  moved = new Map();
  #listeners = [];

  /** `listener(fresh)`: `fresh` is true when another job has been loaded. */
  listen(listener) {
    this.#listeners.push(listener);
  }

  #changed(fresh = false) {
    for (const listener of this.#listeners) listener(fresh);
  }

  load(job, nodes) {
    Object.assign(this, { job, nodes, result: job.result, selected: null, alternative: 0, moved: new Map() });
    this.parts = new Map(job.result.parts.map((part) => [part.name, part]));
    this.pinned = new Set(job.result.parts.filter((part) => part.pinned).map((part) => part.name));
    this.#changed(true);
  }

  /** The answer itself, or the alternative that was turned to. */
  get shown() {
    return this.result.alternatives[this.alternative - 1] ?? this.result;
  }

  /** An alternative has a confidence only as a whole, and a part that was moved has none. */
  confidence(name) {
    return this.alternative || this.moved.has(name) ? undefined : this.parts.get(name).confidence;
  }

  pose(name) {
    return this.moved.get(name)?.clone() ?? matrixOf(this.shown.parts.find((part) => part.name === name).matrix);
  }

  /** The API's `pinned` option. */
  get pins() {
    return Object.fromEntries([...this.pinned].map((name) => [name, rowsOf(this.pose(name))]));
  }

  select(name) {
    this.selected = name;
    this.#changed();
  }

  toggleSelected(name) {
    this.select(name === this.selected ? null : name);
  }

  flip(step) {
    const all = this.result.alternatives.length + 1;
    this.alternative = (this.alternative + step + all) % all;
    this.#changed();
  }

  pin(names) {
    for (const name of names) this.pinned.add(name);
    this.#changed();
  }

  /** A part that is let go also returns to where the solver put it. */
  unpin(names) {
    for (const name of names) {
      this.pinned.delete(name);
      this.moved.delete(name);
    }
    this.#changed();
  }

  togglePin(name) {
    this[this.pinned.has(name) ? "unpin" : "pin"]([name]);
  }

  move(name, pose) {
    this.moved.set(name, pose);
    this.pin([name]);
  }
}

export const answer = new Answer();
