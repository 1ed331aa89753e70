// Small pictures of parts and pieces, all drawn by one renderer.

import { html } from "../dom.js";
import { release } from "./models.js";
import { Studio, axesOf, sphereAround } from "./studio.js";

const SIDE = 144;
const BLANK = 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg"/>'; // an image with no source gets a frame
let studio;

/** A picture's URL. It shows the broad side, however the object lies in its file. */
export function thumbnailOf(object) {
  studio ??= new Studio(html("canvas", { width: SIDE, height: SIDE }));
  const [long, middle, thin] = axesOf(object);
  studio.camera.up.copy(long).addScaledVector(middle, 0.5);
  studio.aim(sphereAround(object), thin.addScaledVector(middle, 0.55).addScaledVector(long, 0.4));
  studio.scene.add(object);
  studio.draw();
  object.removeFromParent();
  release(object);
  return studio.renderer?.domElement.toDataURL();
}

export const thumbnail = (src = BLANK) => html("img", { class: "thumbnail", alt: "", src, draggable: false });
