// How numbers and stages are said.

export const DOUBTFUL = 0.5; // more likely wrong than right
export const SURE = 0.8;

const STAGES = {
  uploading: "Sending the files",
  queued: "Waiting for a worker",
  reading: "Reading the files",
  extract: "Reading the picture",
  describe: "Studying the parts",
  match: "Finding the parts in the picture",
  search: "Trying arrangements",
  hardware: "Fitting the screws",
  conclude: "Checking the best ones",
  measuring: "Measuring",
  exporting: "Writing the model",
  indexing: "Studying the pieces",
  loading: "Loading the pieces",
  matching: "Comparing pieces",
  joining: "Joining pieces",
};

export const stageName = (stage) => STAGES[stage] ?? "Working";
/** What is not certain is never rounded up to 100%. */
export const percent = (share) => `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const length = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 6 });
export const doubtClass = (confidence) => (confidence < DOUBTFUL ? "doubtful" : "");
