// A renderer, a camera and lights that follow it: what the stage and the thumbnails share.

import * as THREE from "../../vendor/three.min.js";
import { bodiesOf } from "./models.js";

const FIELD_DEGREES = 26; // a long lens, as in a catalogue
const KEY_LIGHT = new THREE.Vector3(-0.5, 0.7, 0.8);
const SAMPLES = 500; // of a body's points: plenty to say how it lies

export class Studio {
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera(FIELD_DEGREES);
  #key = new THREE.DirectionalLight(0xffffff, 1.6);

  /** With no WebGL, `renderer` is null and nothing is drawn, but all else works. */
  constructor(canvas) {
    const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
    this.renderer = context && new THREE.WebGLRenderer({ canvas, context, alpha: true });
    this.scene.add(new THREE.HemisphereLight(0xffffff, 0x9a948c, 1.9), this.#key);
  }

  /** Stands back along `direction` until the sphere fits. */
  aim({ center, radius }, direction) {
    const { camera } = this;
    const halfAngle = Math.atan(Math.tan((FIELD_DEGREES * Math.PI) / 360) * Math.min(1, camera.aspect));
    camera.position
      .copy(direction)
      .setLength(radius / Math.sin(halfAngle))
      .add(center);
    [camera.near, camera.far] = [radius / 20, radius * 100];
    camera.lookAt(center);
    camera.updateProjectionMatrix();
  }

  draw(camera = this.camera) {
    this.#key.position.copy(KEY_LIGHT).applyQuaternion(camera.quaternion);
    this.renderer?.render(this.scene, camera);
  }
}

function samples(object) {
  object.updateWorldMatrix(true, true);
  return bodiesOf(object).flatMap(
    ({
      geometry: {
        attributes: { position },
      },
      matrixWorld,
    }) => {
      const length = Math.min(position.count, SAMPLES);
      const point = (_, index) =>
        new THREE.Vector3().fromBufferAttribute(position, Math.floor((index * position.count) / length));
      return Array.from({ length }, point).map((one) => one.applyMatrix4(matrixWorld));
    },
  );
}

/** Tighter than the sphere around a box, which is up to twice too large for something that lies askew. */
export function sphereAround(object) {
  const center = new THREE.Box3().setFromObject(object, true).getCenter(new THREE.Vector3());
  const radius = samples(object).reduce((furthest, point) => Math.max(furthest, point.distanceTo(center)), 0);
  return new THREE.Sphere(center, 1.06 * radius);
}

/** The object's longest, middle and thinnest directions: principal axes, by power iteration. */
export function axesOf(object) {
  const points = samples(object);
  const mean = points.reduce((sum, point) => sum.addScaledVector(point, 1 / points.length), new THREE.Vector3());
  points.forEach((point) => point.sub(mean));
  const widest = (start) => {
    for (let round = 0; round < 16; round++) {
      const next = points.reduce((sum, point) => sum.addScaledVector(point, point.dot(start)), new THREE.Vector3());
      if (next.lengthSq()) start = next;
      start.normalize();
    }
    if (points.reduce((skew, point) => skew + point.dot(start) ** 3, 0) < 0) start.negate(); // heavy end down
    points.forEach((point) => point.projectOnPlane(start));
    return start;
  };
  const long = widest(new THREE.Vector3(0.1, 1, 0.2));
  const middle = widest(new THREE.Vector3(1, 0.1, 0.2).projectOnPlane(long));
  return [long, middle, middle.clone().cross(long)];
}
