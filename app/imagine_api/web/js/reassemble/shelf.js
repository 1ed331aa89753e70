// One collection's pieces as 3D objects and thumbnails, each fetched when it is first needed.

import * as THREE from "../../vendor/three.min.js";
import { getBlob } from "../api.js";
import { loadNodes, paint } from "../scene/models.js";
import { thumbnail, thumbnailOf } from "../scene/thumbnails.js";

export class Shelf {
  #objects = new Map();
  #pictures = new Map();
  #waiting = new WeakMap();
  #observer = new IntersectionObserver((entries) =>
    entries.forEach((entry) => entry.isIntersecting && this.#fill(entry.target)),
  );

  constructor(collection) {
    this.pieces = new Map(collection.pieces.map((piece) => [piece.piece, piece]));
  }

  /** A group that takes the piece's matrix. */
  object(name) {
    return remembered(this.#objects, name, () => this.#load(name));
  }

  /** An image that fills itself when it is scrolled into view. */
  thumbnail(name) {
    const image = thumbnail();
    this.#waiting.set(image, name);
    this.#observer.observe(image);
    return image;
  }

  async #load(name) {
    const group = new THREE.Group().add(...(await loadNodes(await getBlob(this.pieces.get(name).preview))).values());
    paint(group);
    return group;
  }

  /** The object is not kept: a large collection's would not fit in memory. A picture that fails stays blank. */
  #fill(image) {
    this.#observer.unobserve(image);
    const name = this.#waiting.get(image);
    remembered(this.#pictures, name, () => this.#load(name).then(thumbnailOf)).then(
      (url) => url && (image.src = url),
      () => {},
    );
  }
}

/** A failure is forgotten, so that the next call tries again. */
function remembered(promises, name, make) {
  if (!promises.has(name)) {
    promises.set(name, make());
    promises.get(name).catch(() => promises.delete(name));
  }
  return promises.get(name);
}
