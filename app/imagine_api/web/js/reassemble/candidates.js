// What fits the pieces on the bench: the ranked list, and the one that is tried in place.

import { Activity } from "../activity.js";
import { runJob } from "../api.js";
import { byId, html, named, press, rove } from "../dom.js";
import { count, doubtClass, percent } from "../words.js";

const LIMIT = 8;

export class Candidates {
  #activity = new Activity(byId("match-activity"));
  #rows = [];
  #asked;
  tried = null;
  ontry = () => {};

  /** The best candidate is tried at once, if it is more likely right than wrong. */
  async search(collection, shelf, query) {
    const asked = JSON.stringify([collection, shelf.pieces.size, query]);
    if (asked === this.#asked) return;
    this.clear();
    this.#asked = asked;
    if (!query.length) return this.#say("None yet: pick a piece.");
    if (query.length === shelf.pieces.size) return this.#say("Every piece of the collection is in this object.");
    const found = await this.#activity.run("Searching", async (task) => {
      const { result } = await runJob(`/v1/collections/${collection}/matches`, { query, limit: LIMIT }, task);
      this.#rows = result.candidates.map((candidate) => [candidate, this.#row(candidate, shelf)]);
      byId("candidates").replaceChildren(...this.#rows.map(([, row]) => html("li", {}, row)));
      rove(this.#rows.map(([, row]) => row));
      if (result.fits) this.#try(result.candidates[0]);
      else
        this.#say(
          `Nothing here fits ${query.length > 1 ? "this object" : "this piece"}.${this.#rows.length ? " These come closest." : ""}`,
        );
    });
    if (!found && this.#asked === asked) this.#asked = undefined;
  }

  clear() {
    this.#activity.stop();
    [this.#rows, this.#asked] = [[], undefined];
    byId("candidates").replaceChildren();
    this.#say("");
    this.#try(null);
  }

  #say(text) {
    byId("verdict").textContent = text;
  }

  #row(candidate, shelf) {
    const { piece, confidence, touches } = candidate;
    const lines = [
      html("span", { class: "row" }, named(piece), html("span", { class: "sure" }, percent(confidence))),
      html("progress", { value: confidence, "aria-hidden": true }),
      html(
        "span",
        { class: "note name" },
        `Against ${touches.length === 1 ? touches[0] : count(touches.length, "piece")}`,
      ),
    ];
    const onclick = () => this.#try(candidate === this.tried ? null : candidate);
    return html(
      "button",
      { class: `item ${doubtClass(confidence)}`, "aria-pressed": false, onclick },
      shelf.thumbnail(piece),
      html("span", { class: "lines" }, lines),
    );
  }

  #try(tried) {
    this.tried = tried;
    for (const [candidate, row] of this.#rows) press(row, candidate === tried);
    byId("offer").classList.toggle("idle", !tried);
    byId("offer-name").textContent = tried ? `${tried.piece} · ${percent(tried.confidence)}` : "";
    this.ontry();
  }
}
