// Calls to the server (live.py). A file that the server has forgotten is uploaded again.

import { config } from "./state.js";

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

const unreachable = () =>
  new Problem("The app is not answering; start it again, and this page will carry on.", true);

export class Upload {
  #file;
  #name = null;

  constructor(file) {
    this.#file = file;
    this.id = ++uploads;
  }

  /** The server's name for the file. */
  name(again) {
    if (again) this.#name = null;
    return (this.#name ??= this.#send().catch((error) => {
      this.#name = null;
      throw error;
    }));
  }

  async #send() {
    if (this.#file.size > config.maxBytes) {
      throw new Problem(`The file is larger than the limit of ${config.maxBytes / 1e6} MB.`);
    }
    try {
      await this.#file.slice(0, 1).arrayBuffer();
    } catch {
      throw new Problem("The file cannot be read, or has moved; choose it again.");
    }
    try {
      // The name the visitor gave the file stays with them.
      return (await upload(new File([this.#file], "upload"))).path;
    } catch {
      throw unreachable();
    }
  }
}

/** `request`, with its files uploaded and replaced by their names. */
export async function prepared(request, { again = false } = {}) {
  const name = (source) => (source instanceof Upload ? source.name(again) : source);
  return { ...request, photo: await name(request.photo), reference: await name(request.reference) };
}

export async function call(name, request, again = false) {
  const message = await prepared(request, { again });
  const reply = await server[name](message).catch(() => null);
  if (!reply) throw unreachable();
  if (reply.expired && !again) return call(name, request, true);
  if (reply.error) throw new Problem(reply.error, reply.passing);
  return reply;
}
