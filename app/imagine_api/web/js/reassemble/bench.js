// The partial assembly in 3D, with a candidate tried in its place.

import * as THREE from "../../vendor/three.min.js";
import { byId } from "../dom.js";
import { COLOURS, matrixOf, paint, release } from "../scene/models.js";
import { axesOf, sphereAround } from "../scene/studio.js";
import { Viewer } from "../scene/viewer.js";

// Earth colours, far enough apart to show each crack, and none of them the candidate's blue.
const CLAYS = [COLOURS.plain, 0xc98f6b, 0xa9b58f, 0xe6d9a2, 0xb59a9a, 0x8fb0a6, 0xd9a8a0, 0xa8987e];
const FIRST_VIEW = new THREE.Vector3(0.35, 0.3, 1);

export const clay = (index) => CLAYS[index % CLAYS.length];

export class Bench {
  #viewer = new Viewer(byId("pile-canvas"), byId("pile-home"));
  #root = new THREE.Group();
  #turn = 0;
  #anchor;

  constructor() {
    this.#viewer.scene.add(this.#root);
  }

  /** Both are lists of `{ piece, matrix }`. The view turns only when another object comes onto the bench. */
  async show(shelf, placed, tried) {
    const turn = ++this.#turn;
    const all = [...placed, ...tried];
    const objects = await Promise.all(all.map(({ piece }) => shelf.object(piece)));
    if (turn !== this.#turn) return;
    this.#root.children.filter((object) => !objects.includes(object)).forEach(release);
    this.#root.clear();
    objects.forEach((object, index) => {
      matrixOf(all[index].matrix).decompose(object.position, object.quaternion, new THREE.Vector3());
      paint(object, index < placed.length ? clay(index) : COLOURS.selected);
      this.#root.add(object);
    });
    const anchor = JSON.stringify(placed[0]);
    const fresh = anchor !== this.#anchor;
    if (placed.length && fresh) this.#standUp();
    if (placed.length) this.#viewer.frame(sphereAround(this.#root), fresh ? FIRST_VIEW : undefined);
    this.#anchor = anchor;
    this.#viewer.redraw();
  }

  /** Fragments lie anyhow in their files, so the bench turns them to stand on their long axis, broad side on. */
  #standUp() {
    this.#root.quaternion.identity();
    const [long, middle, thin] = axesOf(this.#root);
    this.#root.setRotationFromMatrix(new THREE.Matrix4().makeBasis(middle, long, thin).transpose());
  }
}
