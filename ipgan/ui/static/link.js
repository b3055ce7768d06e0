// Calls to the server (calls.py). A file that the server has forgotten is uploaded again.

import { config } from "./config.js";
import { pause } from "./dom.js";

export const RETRY_MS = 2000;
let server, upload;
let uploads = 0;

export function connect(givenServer, givenUpload) {
  server = givenServer;
  upload = givenUpload;
}

/** `passing` says that the same call may work in a moment. */
export class Problem extends Error {
  constructor(message, passing = false) {
    super(message);
    this.passing = passing;
  }
}

/** A problem with one file, which says nothing of the next. */
export class FileProblem extends Problem {}

const unreachable = () =>
  new Problem("The app is not answering; start it again, and this page will carry on.", true);

export const address = (path) =>
  new URL(`gradio_api/file=${encodeURIComponent(path)}`, document.baseURI);

/** The content at `url`, or null if there is none. */
export async function fetched(url) {
  try {
    const response = await fetch(url);
    return response.ok ? await response.blob() : null;
  } catch {
    throw unreachable();
  }
}

export class Upload {
  #file;
  #sending = null;
  /** The server's name for the file, when it was last sent. */
  path = null;

  /** `file` is a Blob, or an async function that returns one, or null if it is lost. */
  constructor(file) {
    this.#file = file;
    this.serial = ++uploads;
  }

  /** Requests are compared as JSON. */
  toJSON() {
    return { upload: this.serial };
  }

  name(again) {
    if (again) this.#sending = null;
    this.#sending ??= this.#send().catch((error) => {
      this.#sending = null;
      throw error;
    });
    return this.#sending;
  }

  async #send() {
    const file = typeof this.#file === "function" ? await this.#file() : this.#file;
    if (!file) {
      throw new FileProblem("A file is no longer here; choose it again, and your work is back.");
    }
    this.#file = file;
    if (file.size > config.maxBytes) {
      throw new FileProblem(`The file is larger than the limit of ${config.maxBytes / 1e6} MB.`);
    }
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      throw new FileProblem("The file cannot be read, or has moved; choose it again.");
    }
    try {
      // The name the visitor gave the file stays with them.
      this.path = (await upload(new File([file], "upload"))).path;
      return this.path;
    } catch (error) {
      const [, noRoom] = /^HTTP 507: (.+)/.exec(error.message) ?? [];
      throw noRoom ? new Problem(noRoom) : unreachable();
    }
  }
}

/** `value`, with each file in it uploaded and replaced by its name. */
async function prepared(value, again) {
  if (value instanceof Upload) return value.name(again);
  if (Array.isArray(value)) return Promise.all(value.map((each) => prepared(each, again)));
  if (value === null || typeof value !== "object") return value;
  const values = await prepared(Object.values(value), again);
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, values[index]]));
}

/** Runs `task` again after each passing problem, for as long as `waits(problem)` says to. */
export async function patiently(task, waits) {
  for (;;) {
    try {
      return await task();
    } catch (problem) {
      if (!problem.passing || !waits(problem)) throw problem;
      await pause(RETRY_MS);
    }
  }
}

export async function call(name, request, again = false) {
  const message = await prepared(request, again);
  const reply = await server[name](message).catch(() => null);
  if (!reply) throw unreachable();
  if (reply.expired && !again) return call(name, request, true);
  if (reply.error) throw new Problem(reply.error, reply.passing);
  return reply;
}
