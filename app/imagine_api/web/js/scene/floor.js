// A floor that shows only the shadow on it, which tells the eye what stands and what floats.

import * as THREE from "../../vendor/three.min.js";

const REACH = 2; // in radii of the object: room for an exploded view

export class Floor extends THREE.Group {
  #plane = new THREE.Mesh(
    new THREE.PlaneGeometry(2, 2).rotateX(-Math.PI / 2),
    new THREE.ShadowMaterial({ opacity: 0.1 }),
  );
  #sun = new THREE.DirectionalLight(0xffffff, 0);

  constructor({ scene, renderer }) {
    super();
    if (renderer) renderer.shadowMap.enabled = true;
    this.#plane.receiveShadow = this.#sun.castShadow = true;
    this.#plane.material.depthWrite = false;
    this.#sun.shadow.mapSize.set(1024, 1024);
    this.#sun.shadow.radius = 4;
    scene.add(this.add(this.#plane, this.#sun, this.#sun.target));
  }

  place(base, radius) {
    const side = REACH * radius;
    this.position.copy(base);
    this.#plane.scale.setScalar(side);
    this.#sun.position.set(-0.15, 2, 0.2).multiplyScalar(side);
    const { camera } = this.#sun.shadow;
    Object.assign(camera, { left: -side, right: side, top: side, bottom: -side, near: 0, far: 4 * side });
    camera.updateProjectionMatrix();
  }
}
