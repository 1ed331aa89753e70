// The structure graph, as read from the picture or after refinement. A node selects its part, and lights up with it.

import { byId, html, press, rove, svg } from "../dom.js";
import { doubtClass, percent } from "../words.js";
import { answer } from "./answer.js";
import { layOut } from "./graph-layout.js";
import { viewOf } from "./model.js";

const AREA = { width: 300, height: 220 };
const MOST_LABELLED = 30; // more labels than this do not fit, and the nodes become dots
const LETTER = 6.2; // the mean width of one
const LEGEND = {
  contact: "touching",
  symmetry: "mirrored",
  identical: "identical",
  doubtful: "in doubt",
  dropped: "no such part",
  added: "missed in the picture",
};

let nodes = [];
let edges = [];

function draw() {
  const { graph, camera } = answer.result;
  const which = byId("graph-choice").querySelector(":checked").value;
  const partOf = new Map(graph.refined.nodes.map((node) => [node.id, node.part]));
  const labelled = graph[which].nodes.length <= MOST_LABELLED;
  nodes = graph[which].nodes.map((node) => {
    const part = node.status === "dropped" ? undefined : partOf.get(node.id);
    const text = labelled ? (node.status === "added" ? "+ " : "") + node.label : "";
    const doubt = part && which === "refined" ? doubtClass(answer.parts.get(part).confidence) : "";
    return { ...node, part, text, doubt, width: 14 + LETTER * text.length, height: labelled ? 20 : 14 };
  });
  layOut(nodes, viewOf(camera), AREA);

  const withId = new Map(nodes.map((node) => [node.id, node]));
  edges = graph[which].edges.map(({ source, target, kind }) => {
    const [from, to] = [withId.get(source), withId.get(target)];
    return {
      kind,
      parts: [from.part, to.part],
      line: svg("line", { class: kind, x1: from.x, y1: from.y, x2: to.x, y2: to.y }),
    };
  });
  for (const node of nodes) node.element = nodeElement(node);
  byId("graph").classList.toggle("crowded", !labelled);
  byId("graph").setAttribute("viewBox", `0 0 ${AREA.width} ${AREA.height}`);
  byId("graph").replaceChildren(...edges.map(({ line }) => line), ...nodes.map(({ element }) => element));
  rove(nodes.filter(({ part }) => part).map(({ element }) => element));
}

function nodeElement({ part, label, status, doubt, text, x, y, width, height }) {
  const title = part
    ? `${part}: ${label}, ${percent(answer.parts.get(part).confidence)}`
    : `${label}, with no such part`;
  const element = svg(
    "g",
    {
      class: `node ${status} ${doubt}`,
      role: part ? "button" : "img",
      "aria-label": title,
      transform: `translate(${x} ${y})`,
    },
    svg("title", {}, title),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 2 }),
    svg("text", {}, text),
  );
  if (!part) return element;
  element.onclick = () => answer.toggleSelected(part);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    answer.toggleSelected(part);
  });
  return element;
}

/** Identical parts are all joined to each other, so those edges show only for the selected part. */
function light() {
  const lit = ({ parts }) => parts.includes(answer.selected);
  for (const { part, element } of nodes) if (part) press(element, part === answer.selected);
  for (const edge of edges) edge.line.classList.toggle("lit", lit(edge));
  const shown = new Set([
    ...edges.filter((edge) => edge.kind !== "identical" || lit(edge)).map(({ kind }) => kind),
    ...nodes.flatMap(({ status, doubt, text }) => [doubt, status === "added" && !text ? "" : status]),
  ]);
  const entries = Object.entries(LEGEND).filter(([kind]) => shown.has(kind));
  byId("legend").replaceChildren(...entries.map(([kind, words]) => html("li", { class: kind }, words)));
}

function update(fresh) {
  if (fresh) draw();
  light();
}

answer.listen(update);
byId("graph-choice").onchange = () => update(true);
