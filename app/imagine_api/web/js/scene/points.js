// Scans that are only points, drawn as lit discs that are large enough to close into a surface.

import * as THREE from "../../vendor/three.min.js";

const COVER = 6; // a disc's width, in radii of the cloud over the root of its number of points

const vertexShader = `
  uniform float size, height;
  varying float light;
  void main() {
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    float focal = length(vec3(projectionMatrix[0][1], projectionMatrix[1][1], projectionMatrix[2][1]));
    gl_PointSize = max(1.5, size * length(modelViewMatrix[0].xyz) * focal * 0.5 * height / gl_Position.w);
    vec3 facing = dot(normal, normal) > 0.0 ? normalize(normalMatrix * normal) : vec3(0.0, 0.0, 1.0);
    light = 0.3 + 0.7 * abs(dot(facing, normalize(vec3(-0.4, 0.6, 0.7))));
  }`;

const fragmentShader = `
  uniform vec3 colour;
  varying float light;
  void main() {
    if (length(gl_PointCoord - 0.5) > 0.5) discard;
    gl_FragColor = vec4(colour * light, 1.0);
    #include <colorspace_fragment>
  }`;

export function pointsMaterial(points, colour) {
  const material = points.material.isShaderMaterial ? points.material : made(points.geometry);
  material.uniforms.colour.value.set(colour);
  return material;
}

function made(geometry) {
  geometry.computeBoundingSphere();
  const size = (COVER * geometry.boundingSphere.radius) / Math.sqrt(geometry.attributes.position.count);
  const uniforms = { size: { value: size }, height: { value: 1 }, colour: { value: new THREE.Color() } };
  const material = new THREE.ShaderMaterial({ uniforms, vertexShader, fragmentShader });
  material.onBeforeRender = (renderer) => (uniforms.height.value = renderer.domElement.height);
  return material;
}
