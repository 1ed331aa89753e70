// The result's metrics, in plain words.

import { byId, html, icon } from "../dom.js";
import { DOUBTFUL, SURE, count, doubtClass, length, percent } from "../words.js";
import { answer } from "./answer.js";

const GOOD_AGREEMENT = 0.75; // under this, the misfit is plain to see in the overlay

function verdict(confidence) {
  if (confidence >= SURE) return "Very likely right";
  return confidence >= DOUBTFUL ? "Probably right" : "Check this one";
}

/** Each is `[whether it is good news, the sentence]`. */
function facts({ metrics, parts, unplaced, missing, warnings, unit, unit_source: unitSource }) {
  const { image_agreement: agreement, floating_parts: floating, overlapping_pairs: overlaps, reference } = metrics;
  const doubtful = parts.filter((part) => part.confidence < DOUBTFUL).length;
  return [
    doubtful && [false, `${doubtful} of ${count(parts.length, "part")} in doubt, shown in orange`],
    [agreement >= GOOD_AGREEMENT, `Agrees ${percent(agreement)} with the picture`],
    floating
      ? [false, `${count(floating, "part")} not attached, by up to ${length(metrics.max_gap)} ${unit}`]
      : [true, "Every part is attached"],
    overlaps
      ? [false, `${count(overlaps, "overlap")}, up to ${length(metrics.max_overlap)} ${unit} deep`]
      : [true, "No parts overlap"],
    [metrics.stands, metrics.stands ? "It stands on its own" : "It would tip over"],
    reference && [reference.pa === 1, `${percent(reference.pa)} of the parts lie as in the reference`],
    unplaced.length && [false, `Left over: ${unplaced.map((part) => part.name).join(", ")}`],
    missing.length && [false, `In the picture, but with no part: ${missing.map((part) => part.label).join(", ")}`],
    unitSource === "inferred" && [true, `Taken to be in ${unit}, since the files declare no unit`],
    ...warnings.map((warning) => [false, warning.detail]),
  ].filter(Boolean);
}

function showSummary() {
  const { confidence } = answer.shown;
  const item = ([good, text]) => html("li", { class: good ? "" : "warn" }, icon(good ? "check" : "warn"), text);
  const stale = answer.moved.size
    ? "You have moved parts. Solve the rest to have that checked, and to download it."
    : answer.alternative && "The checks and the graph are of the best answer. Downloads are of this one.";
  byId("summary").replaceChildren(
    html(
      "h2",
      {},
      answer.alternative ? "Another reading" : verdict(confidence),
      html("span", { class: "note" }, `${percent(confidence)} confidence`),
    ),
    html("progress", { value: confidence, class: doubtClass(confidence), "aria-label": "Confidence" }),
    stale ? html("p", { class: "note" }, stale) : html("ul", { class: "facts" }, facts(answer.result).map(item)),
  );
}

answer.listen(showSummary);
