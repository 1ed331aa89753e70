// A canvas that can be orbited by pointer and keyboard. It draws only when something has changed.

import * as THREE from "../../vendor/three.min.js";
import { html } from "../dom.js";
import { Studio } from "./studio.js";

const TURN = Math.PI / 16;
const ZOOM = 0.85;
const CLICK_PIXELS = 4; // a press that moves further is a drag

export class Viewer extends Studio {
  #home = null;
  #pending = false;
  #lens = null;

  constructor(canvas) {
    super(canvas);
    this.canvas = canvas;
    this.controls = new THREE.OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => this.redraw());
    if (!this.renderer) canvas.after(html("p", { class: "hint" }, "This browser has no WebGL, so it cannot show 3D."));
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.onkeydown = (event) => this.#onKey(event);
  }

  /** From what is looked at to the camera. */
  get direction() {
    return this.camera.position.clone().sub(this.controls.target);
  }

  frame(sphere, direction) {
    this.#home = [sphere, direction];
    this.#resize();
    this.goHome();
  }

  goHome() {
    if (!this.#home) return;
    const [sphere, direction] = this.#home;
    this.aim(sphere, direction);
    this.controls.target.copy(sphere.center);
    Object.assign(this.controls, { minDistance: sphere.radius / 4, maxDistance: sphere.radius * 40 });
    this.controls.update();
    this.redraw();
  }

  /** `lens(aspect)` makes a fixed camera to look through. Null goes back to orbiting. */
  lookThrough(lens) {
    this.#lens = lens;
    this.controls.enabled = !lens;
    this.redraw();
  }

  get #eye() {
    return this.#lens?.(this.camera.aspect) ?? this.camera;
  }

  redraw() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      this.draw(this.#eye);
    });
  }

  /** Calls back with a raycaster through the place of each click that was not a drag. */
  onClick(callback) {
    let pressed;
    this.canvas.onpointerdown = (event) => (pressed = event);
    this.canvas.onclick = ({ offsetX: x, offsetY: y }) => {
      if (!pressed || Math.hypot(x - pressed.offsetX, y - pressed.offsetY) > CLICK_PIXELS) return;
      const place = [(2 * x) / this.canvas.clientWidth - 1, 1 - (2 * y) / this.canvas.clientHeight];
      const [near, far] = [-1, 1].map((depth) => new THREE.Vector3(...place, depth).unproject(this.#eye));
      const raycaster = new THREE.Raycaster(near, far.sub(near).normalize());
      raycaster.params.Points.threshold = this.#home[0].radius / 100;
      callback(raycaster);
    };
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    // Keep what was in view in view, when it is the width that limits it.
    const closer = Math.min(1, this.camera.aspect) / Math.min(1, width / height);
    this.camera.position.sub(this.controls.target).multiplyScalar(closer).add(this.controls.target);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    const ratio = Math.min(devicePixelRatio, 2);
    this.renderer?.setDrawingBufferSize(width, height, ratio);
    this.redraw();
  }

  #onKey(event) {
    const { controls } = this;
    const action = {
      ArrowLeft: () => controls.rotateLeft(-TURN),
      ArrowRight: () => controls.rotateLeft(TURN),
      ArrowUp: () => controls.rotateUp(-TURN),
      ArrowDown: () => controls.rotateUp(TURN),
      "+": () => controls.dollyIn(ZOOM),
      "=": () => controls.dollyIn(ZOOM),
      "-": () => controls.dollyOut(ZOOM),
      Home: () => this.goHome(),
    }[event.key];
    if (!action || !controls.enabled || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
