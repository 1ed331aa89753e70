// The sharp edges of a mesh. three.js has its own, which draws every edge of a mesh that holds each face both ways round.

import * as THREE from "../../vendor/three.min.js";

const FLAT = Math.cos((35 * Math.PI) / 180); // faces that meet at a smaller angle are one curved surface

export function creasesOf({ index, attributes: { position } }) {
  const points = Array.from({ length: position.count }, (_, at) =>
    new THREE.Vector3().fromBufferAttribute(position, at),
  );
  const firstAt = new Map(points.map((point, at) => [point.toArray().join(), at]));
  const welded = points.map((point) => firstAt.get(point.toArray().join()));
  const [normals, creases] = [new Map(), new Map()];
  for (let first = 0; first < index.count; first += 3) {
    const corners = [0, 1, 2].map((corner) => welded[index.getX(first + corner)]);
    const normal = new THREE.Triangle(...corners.map((corner) => points[corner])).getNormal(new THREE.Vector3());
    if (!normal.lengthSq()) continue;
    corners.forEach((from, corner) => {
      const to = corners[(corner + 1) % 3];
      const edge = Math.min(from, to) * points.length + Math.max(from, to);
      if (!normals.has(edge)) normals.set(edge, normal);
      else if (Math.abs(normal.dot(normals.get(edge))) < FLAT) creases.set(edge, [points[from], points[to]]);
    });
  }
  return new THREE.BufferGeometry().setFromPoints([...creases.values()].flat());
}
