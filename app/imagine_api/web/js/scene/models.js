// GLB files as three.js objects, and how they are coloured.

import * as THREE from "../../vendor/three.min.js";
import { creasesOf } from "./creases.js";
import { pointsMaterial } from "./points.js";

export const COLOURS = { plain: 0xe6cfab, selected: 0x6f9bf5, doubtful: 0xf58e4a, pinned: 0xa9b4c4 };

const MOST_OUTLINED_CORNERS = 90_000; // beyond this a mesh is a scan: slow to outline, and with no creases to show
const MOST_METAL = 0.2; // with no surroundings to reflect, metal is black

const outlineMaterial = new THREE.LineBasicMaterial({ color: 0x6b5636, transparent: true, opacity: 0.6 });
const surfaces = new Map();
const outlines = new WeakMap();
const ownMaterials = new WeakMap();

export const matrixOf = (rows) => new THREE.Matrix4().set(...rows.flat());

/** The last row is written out, because an inverse may be off in its last digit and the API wants that row exact. */
export function rowsOf({ elements }) {
  return [...[0, 1, 2].map((row) => [0, 4, 8, 12].map((column) => elements[row + column])), [0, 0, 0, 1]];
}

/** The nodes of a GLB by their names in the file, which the loader would otherwise simplify. */
export async function loadNodes(blob) {
  const { scene } = await new THREE.GLTFLoader().parseAsync(await blob.arrayBuffer(), "");
  for (const body of bodiesOf(scene)) {
    if (body.isMesh && (body.material.name !== "plain" || body.material.vertexColors)) {
      body.material.metalness = Math.min(body.material.metalness, MOST_METAL);
      ownMaterials.set(body, body.material);
    }
  }
  return new Map(scene.children.map((node) => [node.userData.name, node]));
}

export function bodiesOf(object) {
  const bodies = [];
  object.traverse((child) => (child.isMesh || child.isPoints) && bodies.push(child));
  return bodies;
}

/** With no colour, a part looks as it did in its file, or else plain. */
export function paint(object, colour) {
  for (const body of bodiesOf(object)) {
    if (body.isPoints) body.material = pointsMaterial(body, colour ?? COLOURS.plain);
    else body.material = (colour === undefined && ownMaterials.get(body)) || surface(colour ?? COLOURS.plain);
  }
}

function surface(color) {
  const behindOutlines = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
  if (!surfaces.has(color)) {
    surfaces.set(
      color,
      new THREE.MeshLambertMaterial({ color, flatShading: true, side: THREE.DoubleSide, ...behindOutlines }),
    );
  }
  return surfaces.get(color);
}

/** Draws the creases, which tell flush boards apart. */
export function outline(object) {
  for (const body of bodiesOf(object).filter(({ geometry }) => geometry.index?.count <= MOST_OUTLINED_CORNERS)) {
    if (!outlines.has(body.geometry)) outlines.set(body.geometry, creasesOf(body.geometry));
    body.add(new THREE.LineSegments(outlines.get(body.geometry), outlineMaterial));
  }
}

/** Frees the graphics memory. The object can still be drawn again. */
export function release(object) {
  object.traverse((child) => {
    child.geometry?.dispose();
    for (const value of Object.values(ownMaterials.get(child) ?? {})) if (value?.isTexture) value.dispose();
  });
}
