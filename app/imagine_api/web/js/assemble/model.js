// The assembly in 3D, in the result's unit: posed, coloured, exploded, built up step by step, and open to clicks.

import * as THREE from "../../vendor/three.min.js";
import { byId } from "../dom.js";
import { directionOf, fittedCamera } from "../scene/fitted-camera.js";
import { COLOURS, bodiesOf, matrixOf, outline, paint, release } from "../scene/models.js";
import { Floor } from "../scene/floor.js";
import { sphereAround } from "../scene/studio.js";
import { Viewer } from "../scene/viewer.js";
import { DOUBTFUL } from "../words.js";
import { answer } from "./answer.js";

const SPREAD = 1; // at full explosion, a part is this much further from the middle of the base
const SHRINK = 0.85; // and the whole is drawn this much further off, to stay in view
const ARRIVAL = 0.6; // how far out a part starts when its step comes, likewise
const TURN_STEP = Math.PI / 12;

/** A three-quarter view, from the side that the picture was taken from. */
export const viewOf = ({ yaw }) => ({ yaw: Math.sin(yaw) < 0 ? -0.6 : 0.6, pitch: 0.35 });

export class Model {
  #viewer = new Viewer(byId("assembly-canvas"));
  #gizmo = new THREE.TransformControls(this.#viewer.camera, this.#viewer.canvas);
  #floor = new Floor(this.#viewer);
  #root = new THREE.Group();
  #parts = new Map();
  #sphere;
  #base;
  #explosion = 0;
  #built = Infinity;
  #tool = null;

  constructor() {
    const [viewer, gizmo] = [this.#viewer, this.#gizmo];
    viewer.scene.add(this.#root, gizmo.getHelper());
    gizmo.setColors(0xd9483b, 0x2f9e5f, 0x2447b8, 0xf2b705);
    gizmo.showXY = gizmo.showYZ = gizmo.showXZ = gizmo.showE = gizmo.showXYZE = false;
    gizmo.rotationSnap = TURN_STEP;
    gizmo.addEventListener("change", () => viewer.redraw());
    gizmo.addEventListener("dragging-changed", ({ value }) => (viewer.controls.enabled = !value));
    gizmo.addEventListener("objectChange", () => this.adjust(answer.selected, () => {}));
    byId("assembly-home").onclick = () => viewer.goHome();
    viewer.onClick((raycaster) => gizmo.axis || answer.select(this.#nameAt(raycaster)));
  }

  load() {
    release(this.#root);
    this.#root.clear();
    this.#parts = new Map(answer.result.order.map((name) => [name, this.#add(name)]));
    this.#root.position.set(0, 0, 0);
    this.#root.scale.setScalar(1);
    const box = new THREE.Box3().setFromObject(this.#root, true);
    this.#sphere = sphereAround(this.#root);
    this.#base = this.#sphere.center.clone().setY(box.min.y);
    this.#floor.place(this.#base, this.#sphere.radius);
    const { yaw, pitch } = viewOf(answer.result.camera);
    this.#viewer.frame(this.#sphere, directionOf(yaw, pitch));
  }

  /** `shifter` takes a part away for show, and `pivot`, at the part's middle, holds its pose. */
  #add(name) {
    const [node, perMetre] = [answer.nodes.get(name), 1 / answer.result.metres_per_unit];
    const [shifter, pivot] = [new THREE.Group(), new THREE.Group()];
    pivot.position.copy(node.position).multiplyScalar(perMetre);
    pivot.quaternion.copy(node.quaternion);
    pivot.updateMatrix();
    node.position.set(0, 0, 0);
    node.quaternion.identity();
    node.scale.setScalar(perMetre);
    outline(node);
    for (const body of bodiesOf(node)) body.castShadow = body.isMesh;
    this.#root.add(shifter.add(pivot.add(node)));
    return { shifter, pivot, fileFromPivot: matrixOf(answer.parts.get(name).matrix).invert().multiply(pivot.matrix) };
  }

  update() {
    for (const [name, { pivot, fileFromPivot }] of this.#parts) {
      answer.pose(name).multiply(fileFromPivot).decompose(pivot.position, pivot.quaternion, new THREE.Vector3());
      paint(pivot, colourOf(name));
    }
    this.#arrange();
  }

  /** `explosion` runs from 0 to 1. `built` is the number of steps done, with a fraction for the one under way. */
  show(explosion, built) {
    [this.#explosion, this.#built] = [explosion, built];
    this.#arrange();
  }

  /** "translate", "rotate" or null: the handles on the selected part. */
  useTool(tool) {
    this.#tool = tool;
    this.#arrange();
  }

  overPicture(on) {
    this.#floor.visible = !on;
    this.#viewer.lookThrough(on ? (aspect) => fittedCamera(answer.shown.camera, this.#sphere, aspect) : null);
  }

  centreOf(name) {
    return this.#parts.get(name).pivot.position;
  }

  /** Lets `change` move or turn the part's pivot, and takes that as its new pose. */
  adjust(name, change) {
    const { pivot, fileFromPivot } = this.#parts.get(name);
    change(pivot);
    pivot.quaternion.normalize();
    pivot.updateMatrix();
    answer.move(name, pivot.matrix.clone().multiply(fileFromPivot.clone().invert()));
  }

  #arrange() {
    [...this.#parts.values()].forEach(({ shifter, pivot }, step) => {
      const toGo = 1 - Math.min(1, this.#built - step);
      shifter.visible = toGo < 1;
      shifter.position
        .subVectors(pivot.position, this.#base)
        .multiplyScalar(SPREAD * this.#explosion + ARRIVAL * toGo ** 3);
    });
    const scale = 1 / (1 + SHRINK * this.#explosion);
    this.#root.scale.setScalar(scale);
    this.#root.position.copy(this.#base).multiplyScalar(1 - scale);
    if (this.#tool && answer.selected) this.#gizmo.attach(this.#parts.get(answer.selected).pivot).setMode(this.#tool);
    else this.#gizmo.detach();
    this.#viewer.redraw();
  }

  #nameAt(raycaster) {
    const shown = [...this.#parts].filter(([, { shifter }]) => shifter.visible);
    const names = new Map(shown.flatMap(([name, { pivot }]) => bodiesOf(pivot).map((body) => [body, name])));
    return names.get(raycaster.intersectObjects([...names.keys()], false)[0]?.object) ?? null;
  }
}

function colourOf(name) {
  if (name === answer.selected) return COLOURS.selected;
  if (answer.pinned.has(name)) return COLOURS.pinned;
  return answer.confidence(name) < DOUBTFUL ? COLOURS.doubtful : undefined;
}
