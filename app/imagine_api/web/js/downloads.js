// A menu of files to save. They are fetched, not linked, because a link cannot carry the key.

import { html, icon } from "./dom.js";

const KEPT_MS = 60_000; // a browser may ask where to save before it reads the file

export const jsonFile = (value) => new Blob([JSON.stringify(value, null, 1)], { type: "application/json" });

/** Each entry is `[what it is, file name, task => Blob]`. */
export function downloadMenu(menu, activity, entries) {
  const summary = html("summary", { class: "button" }, icon("download"), "Download");
  const close = () => {
    menu.open = false;
    summary.focus();
  };
  const items = entries.map(([label, name, make]) => {
    const onclick = () => {
      close();
      activity.run(`Preparing ${name}`, async (task) => save(name, await make(task)));
    };
    return html(
      "li",
      {},
      html("button", { class: "quiet", onclick }, label, " ", html("span", { class: "note" }, name)),
    );
  });
  menu.replaceChildren(summary, html("ul", {}, items));
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));
}

function save(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
