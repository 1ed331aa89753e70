// The list of the placed parts, to select and pin them.

import { byId, html, iconButton, named, press, rove } from "../dom.js";
import { SURE, count, doubtClass, percent } from "../words.js";
import { answer } from "./answer.js";

let rows = [];

function row(name, index) {
  const { label } = answer.parts.get(name);
  const sure = html("span");
  const role = !name.toLowerCase().includes(label) && html("span", { class: "note" }, label);
  const onclick = () => answer.toggleSelected(name);
  const item = html(
    "button",
    { class: "item", onclick },
    html("span", { class: "step" }, index + 1),
    named(name),
    role,
    sure,
  );
  const pin = iconButton("pin", `Pin ${name}`, () => answer.togglePin(name), { class: "quiet pin" });
  return { name, item, sure, pin };
}

const sureOnes = () => answer.result.order.filter((name) => answer.confidence(name) >= SURE);

answer.listen((fresh) => {
  if (fresh) {
    rows = answer.result.order.map(row);
    byId("placed").replaceChildren(...rows.map(({ item, pin }) => html("li", {}, item, pin)));
    rove(rows.map(({ item }) => item));
    rove(rows.map(({ pin }) => pin));
  }
  for (const { name, item, sure, pin } of rows) {
    const confidence = answer.confidence(name);
    sure.textContent = confidence !== undefined ? percent(confidence) : answer.moved.has(name) ? "moved" : "";
    sure.className = `sure ${doubtClass(confidence)}`;
    press(item, name === answer.selected);
    press(pin, answer.pinned.has(name));
  }
  const pinned = answer.pinned.size;
  byId("pin-sure").textContent = pinned ? "Unpin all" : "Pin the sure ones";
  byId("pin-sure").hidden = !pinned && !sureOnes().length;
  byId("solve-again").textContent = pinned ? `Keep ${count(pinned, "part")} and solve the rest` : "Solve again";
  byId("solve-again").className = pinned ? "primary" : "";
});

byId("pin-sure").onclick = () => (answer.pinned.size ? answer.unpin([...answer.pinned]) : answer.pin(sureOnes()));
