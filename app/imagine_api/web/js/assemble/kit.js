// The inputs of an assembly: the picture, the parts with their quantities, and the options.

import { Activity } from "../activity.js";
import { form, glbFrom } from "../api.js";
import { byId, html, icon, iconButton, named } from "../dom.js";
import { choose } from "../files.js";
import { loadNodes, outline, paint } from "../scene/models.js";
import { thumbnail, thumbnailOf } from "../scene/thumbnails.js";
import { count } from "../words.js";

const PICTURE = /\.(png|jpe?g|webp|avif|hei[cf]|tiff?|gif|bmp|pdf)$/i;
const NAMES_TEXTURES = /\.(mtl|gltf|ply)$/i;
const HEAD_BYTES = 2 ** 20; // textures are named before the geometry

const activity = new Activity(byId("kit-activity"));
const fields = byId("options").elements;
let quantities = new Map();

export const kit = { parts: [], picture: null, onchange: () => {} };

/** With a blank around each name, so that chair.png is not found in oak_chair.png. */
const words = (text) => ` ${text} `.toLowerCase().replace(/[\s"/\\]+/g, " ");

/** Takes whatever was dropped. A picture that a model names is a texture, and goes with the parts. */
export async function addFiles(files) {
  const parts = [...kit.parts, ...files.filter(({ name }) => !PICTURE.test(name))];
  const referrers = parts.filter(({ name }) => NAMES_TEXTURES.test(name));
  const heads = await Promise.all(referrers.map(({ file }) => file.slice(0, HEAD_BYTES).text()));
  const text = words(heads.join(" "));
  const isTexture = ({ file }) => [file.name, encodeURI(file.name)].some((name) => text.includes(words(name)));
  const images = files.filter(({ name }) => PICTURE.test(name));
  const pictures = images.filter((image) => !referrers.length || !isTexture(image));
  if (pictures.length)
    await setPicture(pictures.find(({ name }) => /(^|\/)(picture|image)\./i.test(name)) ?? pictures[0]);
  const all = [...parts, ...images.filter((image) => !pictures.includes(image))];
  // A file that is dropped again counts once. Another of the same name is another part.
  const distinct = new Map(all.map((part) => [[part.name, part.file.size, part.file.lastModified].join(), part]));
  if (all.length > kit.parts.length) await setParts([...distinct.values()]);
}

export function clearKit() {
  setPicture(null);
  setParts([]);
}

export function uploads() {
  const changed = [...quantities].filter(([, quantity]) => quantity !== 1);
  const all = { ...readingOptions(), ...solvingOptions(), quantities: Object.fromEntries(changed) };
  const page = Number(fields.page.value || 1);
  const options = JSON.stringify({
    ...all,
    page,
    seed: Number(fields.seed.value),
    allow_spare: fields.allow_spare.checked,
  });
  return form({ parts: kit.parts, image: [kit.picture], options });
}

export const solvingOptions = () => ({ effort: fields.effort.value });
const readingOptions = () => ({ split: fields.split.value, unit: fields.unit.value || null });

/** `url` is missing where the browser cannot show a format that the server can read, such as PDF. */
async function setPicture(picture) {
  kit.picture = picture;
  if (picture) {
    const url = URL.createObjectURL(picture.file);
    picture.url = await html("img", { src: url })
      .decode()
      .then(
        () => url,
        () => undefined,
      );
  }
  const shown = kit.picture?.url ? html("img", { src: kit.picture.url, alt: "" }) : icon("picture");
  const caption = named(kit.picture?.name ?? "Choose a picture");
  caption.classList.toggle("note", Boolean(kit.picture));
  byId("picture-slot").replaceChildren(shown, caption);
  byId("picture-slot").classList.toggle("filled", Boolean(kit.picture));
  changed();
}

/** The server says how the files split into parts, so the thumbnails are of what will be solved. */
async function setParts(parts) {
  const earlier = quantities;
  [kit.parts, quantities] = [parts, new Map()];
  byId("kit").replaceChildren();
  activity.stop();
  changed();
  if (!parts.length) return;
  const read = await activity.run("Reading the parts", async (task) => {
    const glb = await glbFrom("/v1/previews", form({ parts, options: JSON.stringify(readingOptions()) }), task);
    const nodes = await loadNodes(glb);
    task.signal.throwIfAborted();
    quantities = new Map([...nodes.keys()].map((name) => [name, earlier.get(name) ?? 1]));
    byId("kit").replaceChildren(...[...nodes].map(([name, node]) => tile(name, node)));
  });
  if (kit.parts !== parts) return;
  byId("kit").className = read ? "tiles" : "files";
  if (!read) byId("kit").replaceChildren(...parts.map(fileRow));
  changed();
}

function fileRow(part) {
  const remove = () => setParts(kit.parts.filter((other) => other !== part));
  return html("li", {}, named(part.name), iconButton("close", `Remove ${part.name}`, remove));
}

function tile(name, node) {
  paint(node);
  outline(node);
  const input = html("input", {
    type: "number",
    min: 0,
    value: quantities.get(name),
    "aria-label": `Quantity of ${name}`,
  });
  const set = (quantity) => {
    quantities.set(name, (input.value = Math.max(0, Math.round(quantity) || 0)));
    item.classList.toggle("left-out", !quantities.get(name));
    changed();
  };
  input.onchange = () => set(input.valueAsNumber);
  // The arrow keys already step the field, so its buttons are no stops of their own.
  const step = (symbol, label, by) =>
    iconButton(symbol, `${label} ${name}`, () => set(input.valueAsNumber + by), { tabindex: -1 });
  const stepper = html("div", { class: "stepper" }, step("minus", "One less", -1), input, step("plus", "One more", 1));
  const classes = quantities.get(name) ? "tile" : "tile left-out";
  const item = html("li", { class: classes }, thumbnail(thumbnailOf(node)), named(name), stepper);
  return item;
}

function changed() {
  const total = [...quantities.values()].reduce((sum, quantity) => sum + quantity, 0);
  byId("part-count").textContent = quantities.size ? count(total, "part") : "";
  byId("clear-kit").hidden = !kit.parts.length && !kit.picture;
  byId("solve").disabled = !kit.parts.length || !kit.picture;
  kit.onchange();
}

byId("picture-slot").onclick = () => choose(([picture]) => setPicture(picture), { accept: "image/*,.heic,.pdf" });
byId("add-parts").onclick = byId("choose-kit").onclick = () => choose(addFiles);
fields.split.onchange = () => setParts([...kit.parts]);
clearKit();
