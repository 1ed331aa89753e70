// The list of the collections that can be reopened.

import { getJson } from "../api.js";
import { byId, html } from "../dom.js";
import { count } from "../words.js";

const PAGE = 200; // the most that the API gives at once

export async function allCollections({ signal }) {
  const all = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await getJson(`/v1/collections?limit=${PAGE}${cursor && `&cursor=${cursor}`}`, { signal });
    all.push(...page.collections);
    cursor = page.next_cursor;
  }
  return all;
}

export function showCollections(all, current) {
  const option = ({ id, name, created_at: created, piece_count: pieces }) => {
    const day = new Date(created).toLocaleDateString(undefined, { day: "numeric", month: "short" });
    return html("option", { value: id }, [name, count(pieces, "piece"), day].filter(Boolean).join(" · "));
  };
  const none = html(
    "option",
    { value: "" },
    current ? "Start a new one" : all.length ? `Reopen one of ${all.length}…` : "None yet",
  );
  byId("collections").replaceChildren(none, ...all.map(option));
  byId("collections").value = current ?? "";
  byId("collections").disabled = !all.length;
}

/** A name for a new collection, after its first file. */
export const nameFor = (files) =>
  files[0].name.replace(/\.\w+$/, "").slice(0, 100) + (files.length > 1 ? " and others" : "");
