// Drop and paste, anywhere on the page. What a file is, and where it lands, say what it is for.

import { addToBatch } from "./batch.js";
import { isTextField, named, toast } from "./dom.js";
import { isSettingsFile, openGroupPhotos, openPhoto, openReference, openSettings } from "./opening.js";
import { state } from "./state.js";

const VEIL_MS = 400;
const zoneOf = (event) => event.target.closest?.("[data-drop]");

export function dropAndPaste(veil) {
  let timer;
  const highlight = (zone) => {
    for (const each of [veil, ...document.querySelectorAll("[data-drop]")]) {
      each.classList.toggle("on", each === zone);
    }
  };
  // A click that slips would drag the button's picture, and a drop would deliver that as a file.
  document.addEventListener("dragstart", (event) => {
    if (event.target instanceof HTMLImageElement) event.preventDefault();
  });
  document.addEventListener("dragover", (event) => {
    const hasFiles = event.dataTransfer.types.includes("Files");
    if (!hasFiles && isTextField(event.target)) return;
    event.preventDefault();
    highlight(hasFiles && (zoneOf(event) ?? veil));
    clearTimeout(timer);
    timer = setTimeout(highlight, VEIL_MS);
  });
  document.addEventListener("drop", (event) => {
    const { files, types } = event.dataTransfer;
    if (!files.length && isTextField(event.target)) return;
    event.preventDefault();
    highlight();
    if (files.length) {
      receive(dropped(event.dataTransfer), zoneOf(event)?.dataset.drop);
    } else if (types.includes("text/uri-list")) {
      toast("That is a link, and this app fetches none; save the photo, then drop the file.");
    }
  });
  document.addEventListener("paste", ({ target, clipboardData: { files, types } }) => {
    if (!files.length) return;
    // Spreadsheets and word processors copy a picture of the text along with it.
    if (!isTextField(target)) receive(named(files));
    else if (!types.includes("text/plain")) toast("To paste a photo, click outside the box first.");
  });
}

/** A drop's files as {path, file}, with all that its folders hold. */
async function dropped({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return named(files);
  return (await Promise.all(entries.map(walk))).flat();
}

async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    found.push(...(await Promise.all(some.map(walk))).flat());
  }
}

/** `given` is a list of {path, file}, or a promise of one. */
export async function receive(given, zone = null) {
  try {
    const [settings, pictures] = [[], []];
    for (const each of await given) {
      const loose = !each.path.includes("/");
      (loose && (await isSettingsFile(each.file)) ? settings : pictures).push(each);
    }
    const loose = pictures.length > 0 && pictures.every(({ path }) => !path.includes("/"));
    const one = loose && pictures.length === 1;
    if (one && zone === "style") await openReference(pictures[0].file);
    else if (loose && zone !== "batch" && state.inGroup) await openGroupPhotos(pictures.map(({ file }) => file));
    else if (one && zone !== "batch") await openPhoto(pictures[0].file);
    else if (pictures.length || !settings.length) addToBatch(pictures);
    if (settings.length) await openSettings(settings[0].file);
  } catch (problem) {
    toast(problem.message);
  }
}
