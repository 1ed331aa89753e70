// The card of the selected part: pin it, or move and turn it with handles in the scene or with the keyboard.

import * as THREE from "../../vendor/three.min.js";
import { byId, html, press } from "../dom.js";
import { length } from "../words.js";
import { answer } from "./answer.js";

const AXES = ["x", "y", "z"];
const TOOLS = ["translate", "rotate"];

export class Editor {
  #model;
  #tool = null;
  #inputs;
  onedit = () => {};

  constructor(model) {
    this.#model = model;
    this.#inputs = AXES.map((axis) =>
      html("input", { type: "number", step: "any", onchange: (event) => this.#place(axis, event.target) }),
    );
    byId("position").append(...this.#inputs.map((input) => html("label", {}, html("span"), input)));
    byId("turns").append(
      ...AXES.map((axis) => html("button", { onclick: () => this.#turn(axis) }, `90° on ${axis.toUpperCase()}`)),
    );
    for (const tool of TOOLS) byId(tool).onclick = () => this.use(tool === this.#tool ? null : tool);
    byId("pin").onclick = () => answer.togglePin(answer.selected);
    byId("put-back").onclick = () => answer.unpin([answer.selected]);
    byId("deselect").onclick = () => answer.select(null);
    byId("assemble").addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && answer.job) answer.select(null);
    });
  }

  use(tool) {
    this.#tool = tool;
    if (tool) this.onedit();
    this.#model.useTool(tool);
    this.update();
  }

  update() {
    const { selected: name, result } = answer;
    byId("editor").hidden = !name;
    if (!name) return;
    const part = answer.parts.get(name);
    const facts = [part.label, `${part.size.map(length).join(" × ")} ${result.unit}`];
    Object.assign(byId("editor-name"), { textContent: name, title: name });
    byId("editor-facts").textContent = facts.join(" · ");
    press(byId("pin"), answer.pinned.has(name));
    for (const tool of TOOLS) press(byId(tool), tool === this.#tool);
    byId("put-back").disabled = !answer.moved.has(name);
    byId("position").hidden = this.#tool !== "translate";
    byId("turns").hidden = this.#tool !== "rotate";

    const decimals = Math.max(0, Math.round(Math.log10(result.metres_per_unit)) + 4); // a tenth of a millimetre
    AXES.forEach((axis, index) => {
      this.#inputs[index].previousSibling.textContent = `${axis.toUpperCase()} (${result.unit})`;
      this.#inputs[index].value = Number(this.#model.centreOf(name)[axis].toFixed(decimals));
    });
  }

  #place(axis, { valueAsNumber: value }) {
    if (Number.isFinite(value)) this.#model.adjust(answer.selected, (pivot) => (pivot.position[axis] = value));
    else this.update();
  }

  #turn(axis) {
    const about = Object.assign(new THREE.Vector3(), { [axis]: 1 });
    this.#model.adjust(answer.selected, (pivot) => pivot.rotateOnWorldAxis(about, Math.PI / 2));
  }
}
