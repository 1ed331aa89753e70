// The ways of looking at an assembly: in order, exploded, over its picture, and as each of its alternatives.

import { getBlob } from "../api.js";
import { byId, icon, press } from "../dom.js";
import { percent } from "../words.js";
import { answer } from "./answer.js";

const STEP_MS = 700;
const LONGEST_PLAY_MS = 15_000;

const [order, explode, opacity, backdrop] = ["order", "explode", "opacity", "backdrop"].map(byId);

export class Toolbar {
  #model;
  #activity;
  #pictureUrl;
  #overlay;
  #frame = null;
  #comparing = false;
  oncompare = () => {};

  constructor(model, activity) {
    [this.#model, this.#activity] = [model, activity];
    order.oninput = () => this.#stop();
    explode.oninput = () => this.#show();
    opacity.oninput = () => this.#fade();
    byId("play").onclick = () => (this.#frame ? this.#stop() : this.#play());
    byId("compare").onclick = () => this.#compare(!this.#comparing);
    byId("previous-answer").onclick = () => answer.flip(-1);
    byId("next-answer").onclick = () => answer.flip(1);
  }

  /** `pictureUrl` is missing if the page does not have the picture, or cannot show it. */
  load(pictureUrl) {
    this.#pictureUrl = pictureUrl;
    order.max = answer.result.order.length;
    this.reset();
  }

  reset() {
    this.#compare(false);
  }

  update() {
    const all = answer.result.alternatives.length + 1;
    const name = answer.alternative ? `Alternative ${answer.alternative} of ${all - 1}` : "Best answer";
    byId("answer-name").textContent = `${name} · ${percent(answer.shown.confidence)}`;
    byId("previous-answer").disabled = byId("next-answer").disabled = all === 1;
    if (this.#comparing && !this.#pictureUrl) this.#fetchOverlay();
  }

  #show(built = order.valueAsNumber) {
    this.#model.show(explode.valueAsNumber, built);
    const [step, names] = [Math.ceil(built), answer.result.order];
    const caption =
      step && (this.#frame || step < names.length) ? `Step ${step} of ${names.length}: ${names[step - 1]}` : "";
    if (byId("assembly-caption").textContent !== caption) byId("assembly-caption").textContent = caption;
  }

  #play() {
    const steps = Number(order.max);
    const [first, started] = [order.valueAsNumber % steps, performance.now()];
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const advance = () => {
      const built = first + (performance.now() - started) / Math.min(STEP_MS, LONGEST_PLAY_MS / steps);
      order.value = Math.ceil(built);
      if (built >= steps) return this.#stop();
      this.#frame = requestAnimationFrame(advance);
      this.#show(still ? Math.ceil(built) : built);
    };
    this.#label("pause", "Pause");
    advance();
  }

  #stop() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.#label("play", "Play the assembly order");
    this.#show();
  }

  #label(symbol, label) {
    byId("play").replaceChildren(icon(symbol));
    byId("play").title = byId("play").ariaLabel = label;
  }

  #compare(on) {
    this.#comparing = on;
    [order.value, explode.value] = [order.max, 0];
    this.#stop();
    press(byId("compare"), on);
    byId("order-tools").hidden = byId("assembly-home").hidden = on;
    byId("opacity-tool").hidden = backdrop.hidden = !on || !this.#pictureUrl;
    this.#model.overPicture(on);
    this.#fade();
    if (!on) return;
    if (this.#pictureUrl) backdrop.src = this.#pictureUrl;
    else this.#fetchOverlay();
    this.oncompare();
  }

  #fade() {
    byId("assembly-canvas").style.opacity = this.#comparing ? (this.#pictureUrl ? opacity.value : 0) : 1;
  }

  /** The server always has the picture, and draws the answer over it. */
  async #fetchOverlay() {
    const path = `${answer.job.files["overlay.png"]}?alternative=${answer.alternative}`;
    if (this.#overlay?.path !== path) {
      const drawn = await this.#activity.run("Drawing over the picture", async ({ signal }) => {
        const url = URL.createObjectURL(await getBlob(path, { signal }));
        URL.revokeObjectURL(this.#overlay?.url);
        this.#overlay = { path, url };
      });
      if (!drawn) return this.reset();
    }
    backdrop.src = this.#overlay.url;
    backdrop.hidden = !this.#comparing;
  }
}
