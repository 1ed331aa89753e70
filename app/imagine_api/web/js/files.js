// Files in, as `{ name, file }` with the path inside a dropped folder for a name.

import { getBlob, getJson } from "./api.js";
import { html } from "./dom.js";

const HIDDEN = /^(\.|__MACOSX$|thumbs\.db$|desktop\.ini$)/i;

const sorted = (files) => files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));

export function choose(onFiles, attributes = { multiple: "" }) {
  const input = html("input", { type: "file", ...attributes });
  input.onchange = () => onFiles(sorted([...input.files].map((file) => ({ name: file.name, file }))));
  input.click();
}

export function acceptDrops(view, onFiles) {
  view.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    view.classList.add("dropping");
  };
  view.ondragleave = () => view.classList.remove("dropping");
  view.ondrop = async (event) => {
    event.preventDefault();
    view.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = await Promise.all(
      items.map((item) => dropped(item.webkitGetAsEntry(), item.getAsFile(), items.length)),
    );
    if (files.flat().length) onFiles(sorted(files.flat()));
  };
}

/** The name of a folder that came alone would only make every name longer. */
function dropped(entry, file, among) {
  return entry?.isDirectory ? within(entry, among > 1 ? `${entry.name}/` : "") : [{ name: file.name, file }];
}

async function within(folder, prefix) {
  const reader = folder.createReader();
  const files = [];
  // A reader gives a hundred entries at a time, and then none.
  for (let entries; (entries = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
    for (const entry of entries.filter(({ name }) => !HIDDEN.test(name))) {
      const name = prefix + entry.name;
      if (entry.isDirectory) files.push(...(await within(entry, `${name}/`)));
      else files.push({ name, file: await new Promise((...settle) => entry.file(...settle)) });
    }
  }
  return files;
}

/** The files of an example that ships with the server. */
export async function example(name, { signal }) {
  const paths = (await getJson("/examples", { signal }))[name];
  return Promise.all(
    paths.map(async (path) => ({
      name: decodeURIComponent(path.split("/").pop()),
      file: await getBlob(path, { signal }),
    })),
  );
}
