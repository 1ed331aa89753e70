// The partial assembly in 3D, with a candidate tried in its place.

import * as THREE from "../../vendor/three.min.js";
import { byId } from "../dom.js";
import { COLOURS, matrixOf, paint, release } from "../scene/models.js";
import { axesOf, sphereAround } from "../scene/studio.js";
import { Viewer } from "../scene/viewer.js";

// Earth colours, far enough apart to show each crack, and none of them the candidate's blue.
const CLAYS = [COLOURS.plain, 0xc98f6b, 0xa9b58f, 0xb59a9a, 0x8fb0a6, 0xd6b865, 0xd9a8a0, 0xa8987e];
const IN_SIGHT = 0.2; // the least cosine between the line of sight and the way to a candidate
const ROLL = Math.PI / 6;
const FIRST_VIEW = new THREE.Vector3(0.35, 0.3, 1);

export const clay = (index) => CLAYS[index % CLAYS.length];

export class Bench {
  #viewer = new Viewer(byId("pile-canvas"));
  #root = new THREE.Group();
  #turn = 0;
  #anchor;
  #tried;

  constructor() {
    this.#viewer.scene.add(this.#root);
    byId("pile-home").onclick = () => this.#frame(true);
    // Orbiting keeps the horizon level, and nothing in a fragment says which way was up.
    byId("roll").onclick = () => {
      this.#root.rotateOnWorldAxis(this.#viewer.direction.normalize(), -ROLL);
      this.#frame(false);
    };
  }

  /** Both are lists of `{ piece, matrix }`. */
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
    this.#tried = objects[placed.length];
    const anchor = JSON.stringify(placed[0]);
    this.#frame(anchor !== this.#anchor);
    this.#anchor = anchor;
  }

  #frame(afresh) {
    this.#viewer.redraw();
    if (!this.#root.children.length) return;
    if (afresh) this.#standUp();
    const sphere = sphereAround(this.#root);
    const direction = (afresh ? FIRST_VIEW.clone() : this.#viewer.direction).normalize();
    // A candidate on the far side would be hidden, so the view comes round until it is seen at a slant.
    const towards = this.#tried && sphereAround(this.#tried).center.sub(sphere.center).normalize();
    if (towards?.dot(direction) < IN_SIGHT) direction.projectOnPlane(towards).normalize().add(towards);
    this.#viewer.frame(sphere, direction);
  }

  /** Fragments lie anyhow in their files, so the bench turns them to stand on their long axis, broad side on. */
  #standUp() {
    this.#root.quaternion.identity();
    const [long, middle, thin] = axesOf(this.#root);
    this.#root.setRotationFromMatrix(new THREE.Matrix4().makeBasis(middle, long, thin).transpose());
  }
}
