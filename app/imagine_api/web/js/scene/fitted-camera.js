// The camera that the solver fitted to the picture, as a three.js camera.

import * as THREE from "../../vendor/three.min.js";
import { matrixOf } from "./models.js";

export function directionOf(yaw, pitch) {
  return new THREE.Vector3(Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch));
}

/** It draws onto a picture that is centred in a canvas of this aspect and as large as fits. `sphere` holds the scene. */
export function fittedCamera({ width, height, projection, yaw, pitch }, sphere, aspect) {
  const towards = directionOf(yaw, pitch);
  const camera = new THREE.Camera();
  camera.position.copy(sphere.center).addScaledVector(towards, 4 * sphere.radius);
  camera.lookAt(sphere.center);
  camera.updateMatrixWorld();

  const pixelsFromWorld = matrixOf(projection);
  const nearness = (reach) =>
    sphere.center
      .clone()
      .addScaledVector(towards, reach * sphere.radius)
      .applyMatrix4(pixelsFromWorld).z;
  // Nearness grows without bound towards the lens, so the range is measured behind the scene, where it is tame.
  const [middle, range] = [nearness(0), 20 * (nearness(0) - nearness(-1))];
  const [across, down] = [Math.min(1, width / height / aspect), Math.min(1, (aspect * height) / width)];
  const clipFromPixels = matrixOf([
    [(2 * across) / width, 0, 0, -across],
    [0, (-2 * down) / height, 0, down],
    [0, 0, -1 / range, middle / range],
    [0, 0, 0, 1],
  ]);
  camera.projectionMatrix.copy(clipFromPixels).multiply(pixelsFromWorld).multiply(camera.matrixWorld);
  camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
  return camera;
}
