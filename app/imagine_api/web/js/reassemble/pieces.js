// The collection's pieces as tiles, and the list of the objects that have been made of them.

import { byId, html, iconButton, named, press, rove } from "../dom.js";
import { count } from "../words.js";
import { clay } from "./bench.js";

const MOST_WITHOUT_FILTER = 24;

let tiles = new Map();

export function showPieces(shelf, work) {
  const names = [...(shelf?.pieces.keys() ?? [])];
  const tile = (name) =>
    html(
      "button",
      { class: "tile", onclick: () => pick(work, name) },
      shelf.thumbnail(name),
      named(name),
      html("span", { class: "badge" }),
    );
  tiles = new Map(names.map((name) => [name, tile(name)]));
  byId("piece-count").textContent = names.length ? count(names.length, "piece") : "";
  byId("piece-filter").hidden = names.length <= MOST_WITHOUT_FILTER;
  byId("piece-filter").value = "";
  filter();
}

/** On a narrow screen the stage is far above the lists. */
function pick(work, name) {
  work.pick(name);
  byId("pile-canvas").closest(".stage").scrollIntoView({ block: "nearest" });
}

function filter() {
  const sought = byId("piece-filter").value.trim().toLowerCase();
  const found = [...tiles].filter(([name]) => name.toLowerCase().includes(sought)).map(([, tile]) => tile);
  byId("pieces").replaceChildren(...found.map((tile) => html("li", {}, tile)));
  rove(found);
}

export function showWork(work) {
  const { objects, query } = work;
  const numbers = new Map(objects.flatMap((object, index) => object.map(({ piece }) => [piece, index + 1])));
  const onBench = new Set(query.map(({ piece }) => piece));
  for (const [name, tile] of tiles) {
    press(tile, onBench.has(name));
    Object.assign(tile.lastChild, { textContent: numbers.get(name) ?? "", title: `Object ${numbers.get(name)}` });
  }

  const focused = byId("objects").contains(document.activeElement);
  byId("objects-section").hidden = !objects.length;
  byId("objects").replaceChildren(...objects.flatMap((object, index) => objectRows(work, object, index + 1)));
  rove([...byId("objects").querySelectorAll("button")]);
  if (focused) byId("objects").querySelector("[aria-pressed=true]")?.focus();
}

/** The object on the bench also lists its pieces, each of which can be taken out again. */
function objectRows(work, object, number) {
  const open = object === work.query;
  const size = html("span", { class: "sure" }, count(object.length, "piece"));
  const head = html(
    "button",
    { class: "item", "aria-pressed": open, onclick: () => pick(work, object[0].piece) },
    `Object ${number} `,
    size,
  );
  const member = ({ piece }, index) => {
    const swatch = html("span", { class: "swatch" });
    swatch.style.background = `#${clay(index).toString(16)}`;
    return html(
      "li",
      { class: "member" },
      swatch,
      named(piece),
      iconButton("close", `Take ${piece} out`, () => work.detach(piece)),
    );
  };
  return [html("li", {}, head), ...(open ? object.map(member) : [])];
}

byId("piece-filter").oninput = filter;
