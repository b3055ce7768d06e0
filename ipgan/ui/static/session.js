// What outlives a reload. It is all in sessionStorage, which the browser drops with the tab.

const VISIT = "ipgan-visit-2";
const COPY = "ipgan-file-";
/** Browsers allow about five million characters, and a copy takes four for three bytes. */
const MAX_COPY_BYTES = 3_600_000;

/** A browser may be set to refuse all storage. The visit then lasts until a reload. */
function read(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Makes room by dropping copies of files, those not `needed` first. */
function write(key, text, needed) {
  try {
    const copies = Object.keys(sessionStorage).filter((name) => name.startsWith(COPY));
    const spare = copies.filter((name) => !needed.includes(name.slice(COPY.length)));
    for (const victim of [null, ...spare, ...(key === VISIT ? copies : [])]) {
      if (victim) sessionStorage.removeItem(victim);
      if (fits(key, text)) return;
    }
  } catch {
    // As in `read`.
  }
}

function fits(key, text) {
  try {
    sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

export const readVisit = () => JSON.parse(read(VISIT)) ?? {};
export const writeVisit = (visit, needed) => write(VISIT, JSON.stringify(visit), needed);
export const readCopy = (id) => read(COPY + id);

/** Keeps `file` as a data URL, if there is room beside the files with the ids `needed`. */
export function writeCopy(id, file, needed) {
  if (file.size > MAX_COPY_BYTES || readCopy(id)) return;
  const reader = new FileReader();
  reader.onload = () => write(COPY + id, reader.result, needed);
  reader.readAsDataURL(file);
}
