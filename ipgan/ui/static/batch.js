// Many photos at once: the list, and what it says of each photo. batch_run.js draws them.

import { BatchRun } from "./batch_run.js";
import { config } from "./config.js";
import { impersonal } from "./doc.js";
import { actions, count, filePicker, make, named, save, toast } from "./dom.js";
import { chosenOutput } from "./output.js";
import { order, state, update } from "./state.js";

/** Each is {path, file, name, row}. `name` is `path`, numbered if another photo has that path. */
let photos = [];
let root, run, archive;
const find = (selector) => root.querySelector(selector);

const isHidden = (path) => path.split("/").slice(1).some((part) => part.startsWith("."));
const isSameFile = (a, b) => a.size === b.size && a.lastModified === b.lastModified;

/** `given` is a list of {path, file}. A file that is listed already is not listed again. */
export function addToBatch(given) {
  root.closest(".fold").querySelector("details").open = true;
  const visible = given.filter(({ path }) => !isHidden(path));
  if (!visible.length) return toast("There are no photos in that folder.");
  let leftOut = 0;
  for (const { path, file } of visible.sort((a, b) => a.path.localeCompare(b.path))) {
    const known = photos.find((photo) => photo.path === path && isSameFile(photo.file, file));
    if (known) known.file = file;
    else if (photos.length < config.maxBatch) photos.push(listed(path, file));
    else leftOut += 1;
  }
  if (leftOut) toast(`A batch takes at most ${config.maxBatch} photos; ${leftOut} were left out.`);
  changed();
  root.scrollIntoView({ block: "nearest" });
}

function listed(path, file) {
  let name = path;
  const isTaken = () => photos.some((photo) => photo.name === name);
  for (let n = 2; isTaken(); n++) name = path.replace(/(\.[^./]*)?$/, ` (${n})$1`);
  const photo = { path, file, name };
  const remove = () => {
    photos = photos.filter((other) => other !== photo);
    changed();
  };
  const cross = make("button", { ariaLabel: `Remove ${name}`, onclick: remove }, "×");
  photo.row = make("li", {}, make("span", {}, name), cross, make("output"));
  return photo;
}

function changed() {
  find("ul").replaceChildren(...photos.map(({ row }) => row));
  if (!run) say(photos.length ? `${count(photos.length, "file")} to draw.` : "");
  update({ batchLength: photos.length });
  showButtons();
}

function showButtons() {
  find("[data-do=start]").disabled = !photos.length;
  find("[data-do=start]").hidden = Boolean(run);
  find("[data-do=stop]").hidden = find("progress").hidden = !run;
  find("[data-do=clear]").hidden = !photos.length || Boolean(run);
  find("[data-do=again]").hidden = !archive;
  root.toggleAttribute("data-running", Boolean(run));
}

function say(words) {
  find("[role=status]").textContent = words;
}

/** Shows `entries`, which say what became of the first so many of `drawing`. */
function showEntries(drawing, entries) {
  drawing.forEach(({ row }, place) => {
    const { files = [], error, warnings = [] } = entries[place] ?? {};
    const words = [files.length && `→ ${files.join(", ")}`, error, ...warnings].filter(Boolean).join("\n");
    if (row.lastChild.textContent !== words) row.lastChild.textContent = words;
    row.classList.toggle("failed", Boolean(error));
  });
  Object.assign(find("progress"), { max: drawing.length, value: entries.length });
}

async function start() {
  const drawing = [...photos];
  // A batch takes the current look, but not the points dragged on one face.
  const request = order({ ...impersonal(), face: "subject", export: chosenOutput() });
  const everyone = find("[type=checkbox]").checked;
  run = new BatchRun(drawing, { ...request, photo: null, everyone }, (words, entries) => {
    say(words);
    showEntries(drawing, entries);
  });
  archive = null; // An earlier batch's ZIP must not pass for this one's.
  showButtons();
  archive = await run.finish();
  run = null;
  showButtons();
  if (!archive) return;
  update({ batchLength: 0 });
  save(archive, "caricatures.zip");
}

export function batch(element) {
  root = element.querySelector(".batch");
  const [files, folder] = element.querySelectorAll("input[type=file]");
  const add = (chosen) => addToBatch(named(chosen));
  actions(element, {
    files: filePicker(files, add),
    folder: filePicker(folder, add),
    start,
    stop: () => run.stop(),
    again: () => save(archive, "caricatures.zip"),
    clear() {
      photos = [];
      changed();
    },
  });
  addEventListener("beforeunload", (event) => run && event.preventDefault());
  showButtons();
  if (state.batchLength) {
    const lost = `A browser forgets chosen files on a reload; add the batch's ${count(state.batchLength, "file")} again.`;
    say(lost);
    toast(lost);
    update({ batchLength: 0 });
  }
}
