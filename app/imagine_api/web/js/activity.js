// One task at a time in one place on the page: its progress while it runs, and its error if it fails.

import { Problem } from "./api.js";
import { html, icon, iconButton } from "./dom.js";
import { stageName } from "./words.js";

export class Activity {
  #place;
  #running = null;

  constructor(place) {
    this.#place = place;
  }

  /** Runs `work({ signal, report })` in place of the task before. Resolves to whether it came to its end. */
  async run(title, work) {
    this.stop();
    const running = (this.#running = new AbortController());
    const stage = html("div", { class: "note", role: "status" }, "Starting");
    const bar = html("progress", { value: 0, "aria-label": title });
    const cancel = html("button", { class: "quiet", onclick: () => this.stop() }, "Cancel");
    this.#show(html("div", { class: "card working" }, html("div", {}, html("strong", {}, title), stage), cancel, bar));
    const report = (progress) => {
      if (stage.textContent !== stageName(progress.stage)) stage.textContent = stageName(progress.stage);
      bar.value = progress.fraction;
    };
    try {
      await work({ signal: running.signal, report });
      if (!running.signal.aborted) this.#place.replaceChildren();
      return !running.signal.aborted;
    } catch (error) {
      if (!running.signal.aborted) this.fail(error);
      return false;
    }
  }

  stop() {
    this.#running?.abort();
    this.#place.replaceChildren();
  }

  fail(error) {
    if (!(error instanceof Problem)) console.error(error);
    const title = html("strong", { class: "row" }, icon("warn"), "That did not work");
    const dismiss = iconButton("close", "Dismiss", () => this.stop());
    this.#show(html("div", { class: "card problem", role: "alert" }, title, dismiss, html("p", {}, error.message)));
  }

  #show(card) {
    this.#place.replaceChildren(card);
    // On a narrow screen the button that started a task is far below the stage.
    if (this.#place.closest(".stage")) card.scrollIntoView({ block: "nearest" });
  }
}
