// The Assemble view: from files to a job, and from a job to everything that shows it.

import { Activity } from "../activity.js";
import { remember } from "../address.js";
import { Problem, follow, getBlob, submit } from "../api.js";
import { byId } from "../dom.js";
import { downloadMenu, jsonFile } from "../downloads.js";
import { acceptDrops, example } from "../files.js";
import { loadNodes } from "../scene/models.js";
import { answer } from "./answer.js";
import { Editor } from "./editor.js";
import "./graph.js";
import { addFiles, clearKit, kit, solvingOptions, uploads } from "./kit.js";
import { Model } from "./model.js";
import "./parts.js";
import "./summary.js";
import { Toolbar } from "./toolbar.js";

const FILES = {
  "model.glb": "3D model",
  "model.gltf": "3D model as text",
  "parts.csv": "Parts list",
  "urdf.zip": "URDF for simulators",
  "overlay.png": "Over the picture",
};

const view = byId("assemble");
const activity = new Activity(byId("assemble-activity"));
const pictureUrls = new Map(); // by job, for those that were started on this page
let wanted = null; // the job that is on show, or on its way there
let stage;

/** Made with the first result, so that an empty page starts no WebGL. */
function makeStage() {
  const model = new Model();
  const [toolbar, editor] = [new Toolbar(model, activity), new Editor(model)];
  toolbar.oncompare = () => editor.use(null);
  editor.onedit = () => toolbar.reset();
  return { model, toolbar, editor };
}

answer.listen((fresh) => {
  const { model, toolbar, editor } = (stage ??= makeStage());
  if (fresh) {
    view.dataset.state = "result";
    model.load();
    toolbar.load(pictureUrls.get(answer.job.id));
    editor.use(null);
  }
  for (const part of [model, toolbar, editor]) part.update();
  byId("solve").className = "";
});

/** Before there is a result, the stage shows the picture. */
kit.onchange = () => {
  byId("solve").className = "primary";
  if (answer.job) return;
  view.dataset.state = kit.picture?.url ? "ready" : "empty";
  byId("backdrop").hidden = !kit.picture?.url;
  if (kit.picture?.url) byId("backdrop").src = kit.picture.url;
};

function close() {
  activity.stop();
  stage?.toolbar.reset();
  byId("editor").hidden = true;
  wanted = answer.job = null;
  kit.onchange();
}

/** `start(task)` gives a job's id. If that comes to nothing, what was on show stays. */
async function show(title, start) {
  let id;
  const shown = await activity.run(title, async (task) => {
    remember("assemble", (wanted = id = await start(task)));
    const job = await follow(id, task);
    if (job.kind !== "assembly") throw new Problem({ detail: "This job is not an assembly." });
    const nodes = await loadNodes(await getBlob(job.files["model.glb"], task));
    task.signal.throwIfAborted();
    answer.load(job, nodes);
  });
  if (!shown && wanted === id) remember("assemble", (wanted = answer.job?.id ?? null), { replace: true });
}

async function started(path, content, pictureUrl, task) {
  const { id } = await submit(path, content, task);
  pictureUrls.set(id, pictureUrl);
  return id;
}

const assemble = (task) => started("/v1/assemblies", uploads(), kit.picture.url, task);

export function openAssembly(id) {
  if (id === wanted) return;
  if (id) show("Opening the assembly", async () => id);
  else close();
}

byId("options").onsubmit = (event) => {
  event.preventDefault();
  show("Assembling", assemble);
};

byId("try-chair").onclick = () =>
  show("Assembling the example", async (task) => {
    const files = await example("chair", task);
    clearKit();
    await addFiles(files);
    return assemble(task);
  });

// The solver is deterministic, so solving again with nothing pinned is of use only with another seed.
byId("solve-again").onclick = () => {
  const seed = answer.pinned.size ? {} : { seed: Math.floor(Math.random() * 2 ** 31) };
  const [{ id }, options] = [answer.job, { ...solvingOptions(), ...seed, pinned: answer.pins }];
  show("Solving again", (task) => started(`/v1/assemblies/${id}/revisions`, { options }, pictureUrls.get(id), task));
};

byId("clear-kit").onclick = () => {
  close();
  clearKit();
  remember("assemble", null);
};

acceptDrops(view, addFiles);
downloadMenu(byId("assembly-downloads"), activity, [
  ...Object.entries(FILES).map(([name, label]) => [
    label,
    name,
    ({ signal }) => getBlob(`${answer.job.files[name]}?alternative=${answer.alternative}`, { signal }),
  ]),
  ["Poses, graphs and metrics", "result.json", () => jsonFile(answer.result)],
]);
