// One run of a batch (page_batches.py). It waits for an app that is away, and can be stopped.

import { config } from "./config.js";
import { count } from "./dom.js";
import { address, call, FileProblem, fetched, Problem, patiently, Upload } from "./link.js";

/** An app that restarts forgets what it drew, and the run starts again, this many times at most. */
const MAX_STARTS = 5;

/** Browsers name a type by the ending. The app judges any file that they do not know. */
const mayBePhoto = ({ type }) => /^(image\/|application\/octet-stream$|$)/.test(type);

export class BatchRun {
  #photos;
  #request;
  #report;
  #entries = [];
  #stopped = false;
  #failure = "";

  /** `photos` are {name, file}. `report` is given a sentence, and an entry for each photo done. */
  constructor(photos, request, report) {
    this.#photos = photos;
    this.#request = { ...request, names: photos.map(({ name }) => name) };
    this.#report = (words) => report(words, this.#entries);
  }

  stop() {
    this.#stopped = true;
    this.#report("Stopping…");
  }

  /** Resolves to the ZIP, or to null if nothing was drawn. */
  async finish() {
    try {
      for (let starts = 0; starts < MAX_STARTS; starts++) {
        const { lost, archive } = await this.#attempt(starts ? "The app lost its work, so again: " : "");
        if (lost && !this.#stopped) continue;
        if (lost) this.#entries = [];
        const ending = this.#failure || (this.#stopped ? "Stopped." : "");
        const drawn = this.#entries.filter(({ error }) => !error).length;
        this.#report(`${ending} Drew ${drawn} of ${count(this.#photos.length, "photo")}.`.trim());
        return archive ?? null;
      }
      throw new Problem("The app keeps losing this batch's work; try fewer photos at a time.");
    } catch (problem) {
      this.#entries = [];
      this.#report(problem.message);
      return null;
    }
  }

  async #attempt(preface) {
    const total = this.#photos.length;
    [this.#entries, this.#failure] = [[], ""];
    this.#report("Starting…");
    const { batch } = await this.#patiently(() => call("start_batch", this.#request));
    try {
      while (this.#entries.length < total && !this.#stopped) {
        this.#report(`${preface}Drawing ${this.#entries.length + 1} of ${total}…`);
        const { lost, entries } = await this.#patiently(() => this.#drawNext(batch));
        if (lost) return { lost };
        this.#entries.push(...entries);
      }
    } catch (problem) {
      this.#failure = problem.message; // Such as a full disk. What was drawn is still worth having.
    }
    if (!this.#entries.some(({ files }) => files.length)) return {};
    return this.#patiently(async () => {
      const { path } = await call("pack_batch", { batch });
      // Held by the tab, as it could expire before someone who has walked away is back.
      const archive = path && (await fetched(address(path)));
      return { lost: !archive, archive };
    });
  }

  async #drawNext(batch) {
    const first = this.#entries.length;
    const photos = [];
    for (const { file } of this.#photos.slice(first, first + config.batchStep)) {
      photos.push({ place: first + photos.length, ...(await sent(file)) });
    }
    return call("draw_batch", { batch, photos });
  }

  #patiently(task) {
    return patiently(task, (problem) => {
      this.#report(problem.message);
      return !this.#stopped;
    });
  }
}

async function sent(file) {
  if (!mayBePhoto(file)) return { error: "It is not a photo." };
  const upload = new Upload(file);
  try {
    await upload.name();
    return { upload };
  } catch (problem) {
    if (problem instanceof FileProblem) return { error: problem.message };
    throw problem;
  }
}
