// The visit's photos and reference pictures, by the ids that its document names.

import { config } from "./config.js";
import { address, call, fetched, Upload } from "./link.js";
import { readCopy, writeCopy } from "./session.js";

const uploads = new Map();
const LOST = new Upload(null);
const example = (id) => config.examples.findIndex((each) => each.id === id);

export const isExample = (id) => example(id) >= 0;
export const isAtHand = (id) => isExample(id) || uploads.has(id);

export const uploadOf = (id) => uploads.get(id) ?? LOST;

/** What a request names a photo by: an example's number, or an Upload. */
export const source = (id) => (example(id) >= 0 ? example(id) : uploadOf(id));

/** Has the server's `check` accept `file`, and returns its reply, which has the file's `id`. */
export async function add(file, check, needed = []) {
  const upload = new Upload(file);
  const reply = await call(check, { photo: upload });
  uploads.set(reply.id, upload);
  writeCopy(reply.id, file, needed);
  return reply;
}

/** The server's name for each file, by id. */
export const paths = () => Object.fromEntries([...uploads].map(([id, { path }]) => [id, path]));

/** After a reload, a file comes back from the tab's copy, or else from the server. */
export function restore(known) {
  for (const [id, path] of Object.entries(known)) {
    uploads.set(id, Object.assign(new Upload(() => fetched(readCopy(id) ?? address(path))), { path }));
  }
}
