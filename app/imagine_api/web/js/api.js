// The public HTTP API: requests with the key, and jobs followed to their end.

import { askForKey, currentKey } from "./key.js";

const POLL = { Prefer: "wait=0.4" }; // short enough for a progress bar to move
const RETRY_MS = 2000;
const PATIENCE = 15; // retries while a job is followed: enough for a server to restart

/** Its message is the server's `detail`. */
export class Problem extends Error {
  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

export async function request(path, { json, ...init } = {}) {
  const key = currentKey();
  const headers = { ...init.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const body = json ? new Blob([JSON.stringify(json)], { type: "application/json" }) : init.body;
  const response = await fetch(path, { method: body ? "POST" : "GET", ...init, headers, body }).catch(() => {
    init.signal?.throwIfAborted();
    throw new Problem({ code: "unreachable", detail: "The server did not answer. Check that it is running." });
  });
  if (response.ok) return response;
  if (response.status === 401 && (key !== currentKey() || (await askForKey(Boolean(key))))) {
    return request(path, { json, ...init });
  }
  const unexplained = { code: "unreachable", detail: `The server answered ${response.status} ${response.statusText}.` };
  throw new Problem(await response.json().catch(() => unexplained));
}

export const getJson = async (path, init) => (await request(path, init)).json();
export const getBlob = async (path, init) => (await request(path, init)).blob();

/** A multipart body. A field is a text or a list of `{ name, file }`. */
export function form(fields) {
  const body = new FormData();
  for (const [field, value] of Object.entries(fields)) {
    if (typeof value === "string") body.append(field, value);
    else for (const { name, file } of value) body.append(field, file, name);
  }
  return body;
}

export async function submit(path, content, { signal, report }) {
  const uploads = content instanceof FormData;
  report({ stage: uploads ? "uploading" : "queued", fraction: 0 });
  const job = await getJson(path, { signal, [uploads ? "body" : "json"]: content });
  report(job.progress);
  return job;
}

/** The job once it has succeeded. Aborting the task cancels it. */
export async function follow(id, { signal, report }) {
  const path = `/v1/jobs/${encodeURIComponent(id)}`;
  for (let failures = 0, seen = false; ;) {
    let job;
    try {
      job = await getJson(path, { signal, headers: POLL });
    } catch (error) {
      if (signal.aborted) request(`${path}/cancel`, { method: "POST" }).catch(() => {});
      if (!seen || !/unreachable|_unavailable/.test(error.code) || ++failures > PATIENCE) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    [failures, seen] = [0, true];
    if (job.status === "succeeded") return job;
    if (job.status === "failed") throw new Problem(job.error);
    if (job.status === "cancelled") throw new Problem({ code: "cancelled", detail: "This job was cancelled." });
    report(job.progress);
  }
}

export const runJob = async (path, content, task) => follow((await submit(path, content, task)).id, task);

/** The GLB of a job that is wanted for nothing else. */
export async function glbFrom(path, content, task) {
  const job = await runJob(path, content, task);
  const glb = await getBlob(job.files["model.glb"], { signal: task.signal });
  await request(`/v1/jobs/${job.id}`, { method: "DELETE" });
  return glb;
}
