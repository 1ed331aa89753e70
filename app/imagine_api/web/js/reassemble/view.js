// The Reassemble view: a collection, the work on it, and what fits next.

import { Activity } from "../activity.js";
import { remember } from "../address.js";
import { Problem, form, getJson, glbFrom, request, runJob } from "../api.js";
import { byId } from "../dom.js";
import { downloadMenu, jsonFile } from "../downloads.js";
import { acceptDrops, choose, example } from "../files.js";
import { Bench } from "./bench.js";
import { Candidates } from "./candidates.js";
import { allCollections, nameFor, showCollections } from "./collections.js";
import { showPieces, showWork } from "./pieces.js";
import { Shelf } from "./shelf.js";
import { Work } from "./work.js";

const view = byId("reassemble");
const activity = new Activity(byId("reassemble-activity"));
const candidates = new Candidates();
let id, shelf, work, bench; // of the open collection; `id` is null with none, and undefined before the first look

const path = (route = "") => `/v1/collections/${id}${route}`;

async function load(wanted, task) {
  const all = await allCollections(task);
  showCollections(all, id); // also if the one that is wanted turns out to be gone
  const collection = wanted && (await getJson(`/v1/collections/${wanted}`, task));
  [id, shelf, work] = [wanted, collection && new Shelf(collection), null];
  showCollections(all, id);
  remember("reassemble", id);
  view.dataset.state = id ? "result" : "empty";
  byId("delete-collection").hidden = byId("rebuild").disabled = !id;
  candidates.clear();
  if (id) work = Object.assign(new Work(id, shelf.pieces), { onchange: update });
  showPieces(shelf, work);
  if (id) update();
}

function update() {
  showWork(work);
  byId("undo").disabled = !work.canUndo;
  byId("pile-hint").hidden = work.query.length > 0;
  byId("pile-downloads").hidden = !work.objects.length;
  byId("rebuild").className = work.query.length ? "" : "primary";
  candidates.search(id, shelf, work.query);
}

candidates.ontry = () => {
  if (!work) return;
  const tried = candidates.tried ? work.brought(candidates.tried) : [];
  (bench ??= new Bench()).show(shelf, work.query, tried).catch((error) => activity.fail(error));
};

export async function openCollection(wanted) {
  if (wanted === id) return;
  if (!(await activity.run("Opening", (task) => load(wanted, task)))) remember("reassemble", id, { replace: true });
}

/** Adds to the open collection, or else makes one. */
async function upload(pieces, name, task) {
  const [route, fields] = id ? [path("/pieces"), { pieces }] : ["/v1/collections", { pieces, name }];
  await load((await runJob(route, form(fields), task)).result.collection, task);
}

const addPieces = (pieces) => activity.run("Adding the pieces", (task) => upload(pieces, nameFor(pieces), task));

byId("add-pieces").onclick = byId("choose-pieces").onclick = () => choose(addPieces);
byId("collections").onchange = (event) =>
  (location.hash = ["reassemble", event.target.value].filter(Boolean).join("/"));
byId("undo").onclick = () => work.undo();
byId("accept").onclick = () => {
  work.accept(candidates.tried);
  byId("pile-canvas").focus({ preventScroll: true }); // the button hides, and Tab leads from here to the next offer
};

byId("try-fragments").onclick = () =>
  activity.run("Adding the example", async (task) => {
    const pieces = await example("fragments", task);
    await upload(pieces, "Example", task);
    work.pick(pieces.at(-1).name);
  });

byId("rebuild").onclick = () =>
  activity.run("Rebuilding", async (task) => {
    const { objects } = (await runJob(path("/reassemblies"), {}, task)).result;
    if (!objects.length) throw new Problem({ detail: "No two of these pieces fit together." });
    work.replace(objects.map((object) => object.pieces));
  });

byId("delete-collection").onclick = () => {
  if (!confirm("Delete this collection from the server, with the joins that you have made?")) return;
  activity.run("Deleting", async (task) => {
    await request(path(), { method: "DELETE" });
    Work.discard(id);
    await load(null, task);
  });
};

addEventListener("storage", (event) => work?.catchUp(event.key));
addEventListener("keydown", (event) => {
  const undoing = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (undoing && work && !view.hidden && !event.target.matches("input")) work.undo();
});

function poses() {
  const placed = new Set(work.objects.flat().map(({ piece }) => piece));
  return {
    objects: work.objects.map((pieces) => ({ pieces })),
    unplaced: [...shelf.pieces.keys()].filter((name) => !placed.has(name)),
  };
}

acceptDrops(view, addPieces);
downloadMenu(byId("pile-downloads"), activity, [
  ["All objects in 3D", "model.glb", (task) => glbFrom(path("/arrangements"), { objects: work.objects }, task)],
  ["Poses", "result.json", () => jsonFile(poses())],
]);
