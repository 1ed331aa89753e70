// The joins made so far in one collection, with their history. It is kept in the browser, so it survives a reload.

import { matrixOf, rowsOf } from "../scene/models.js";

const FORMAT = 1;
const MOST_UNDONE = 50;
const IDENTITY = [
  [1, 0, 0, 0],
  [0, 1, 0, 0],
  [0, 0, 1, 0],
  [0, 0, 0, 1],
];

const storageName = (collection) => `imagine.work.${collection}`;

/** A state is `{ objects, picked }`: lists of `{ piece, matrix }`, and the piece whose object is on the bench. */
export class Work {
  #name;
  #pieces;
  #states = [{ objects: [], picked: null }];
  onchange = () => {};

  /** `pieces` are the collection's names. What was saved about any other is dropped, since it has been removed. */
  constructor(collection, pieces) {
    [this.#name, this.#pieces] = [storageName(collection), pieces];
    this.#restore();
  }

  /** Follows what another tab has saved under `name`, so that neither overwrites the other's joins. */
  catchUp(name) {
    if (name !== this.#name) return;
    this.#restore();
    this.onchange();
  }

  #restore() {
    const pieces = this.#pieces;
    const saved = JSON.parse(localStorage.getItem(this.#name));
    if (saved?.format_version !== FORMAT) return;
    this.#states = saved.states.map(({ objects, picked }) => ({
      objects: objects
        .map((object) => object.filter(({ piece }) => pieces.has(piece)))
        .filter((object) => object.length > 1),
      picked: pieces.has(picked) ? picked : null,
    }));
  }

  static discard(collection) {
    localStorage.removeItem(storageName(collection));
  }

  get objects() {
    return this.#states.at(-1).objects;
  }

  get canUndo() {
    return this.#states.length > 1;
  }

  /** What is on the bench, as the API takes a query: an object, a lone piece or nothing. */
  get query() {
    const { picked } = this.#states.at(-1);
    return picked === null ? [] : this.#objectOf(picked);
  }

  #objectOf(piece) {
    return this.objects.find((object) => object.some((one) => one.piece === piece)) ?? [{ piece, matrix: IDENTITY }];
  }

  /** The candidate in its place, with every piece that has already been joined to it. */
  brought({ piece, matrix }) {
    const object = this.#objectOf(piece);
    const motion = matrixOf(matrix).multiply(matrixOf(object.find((one) => one.piece === piece).matrix).invert());
    return object.map((one) => ({ piece: one.piece, matrix: rowsOf(motion.clone().multiply(matrixOf(one.matrix))) }));
  }

  pick(piece) {
    this.#states.at(-1).picked = piece;
    this.#changed();
  }

  accept(candidate) {
    const [query, other] = [this.query, this.#objectOf(candidate.piece)];
    const joined = [...query, ...this.brought(candidate)];
    const objects = this.objects.includes(query)
      ? this.objects.map((one) => (one === query ? joined : one))
      : [...this.objects, joined];
    this.#push(
      objects.filter((object) => object !== other),
      joined[0].piece,
    );
  }

  /** Takes a piece out of its object. */
  detach(piece) {
    const rest = this.#objectOf(piece).filter((one) => one.piece !== piece);
    const objects = this.objects.map((object) => object.filter((one) => one.piece !== piece));
    this.#push(
      objects.filter((object) => object.length > 1),
      rest[0].piece,
    );
  }

  replace(objects) {
    this.#push(objects, objects[0][0].piece);
  }

  undo() {
    if (this.canUndo) this.#states.pop();
    this.#changed();
  }

  #push(objects, picked) {
    this.#states = [...this.#states.slice(-MOST_UNDONE), { objects, picked }];
    this.#changed();
  }

  #changed() {
    this.onchange();
    const save = (states) => localStorage.setItem(this.#name, JSON.stringify({ format_version: FORMAT, states }));
    try {
      save(this.#states);
    } catch {
      save(this.#states.slice(-1)); // the history of a large pile can outgrow the browser's store
    }
  }
}
