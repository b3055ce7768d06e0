// Brings a file into the visit. One that cannot be used gets a message, and changes nothing.

import { config } from "./config.js";
import { withEntries, withGroup, withPhoto } from "./doc.js";
import { toast } from "./dom.js";
import { add, isAtHand, source } from "./files.js";
import { addToGroup, missingPhotos } from "./grouping.js";
import { call, fetched, patiently, Upload } from "./link.js";
import { adjust, commit, filesInUse, lastingFiles, state, update } from "./state.js";

let latest = null;
let showing;

export async function isSettingsFile(file) {
  const start = await file.slice(0, 64).text().catch(() => "");
  return /\.json$/i.test(file.name ?? "") || /^\s*\{\s*"/.test(start);
}

/** Shows the photo that `find` resolves to, as {id, subject}, unless another has been chosen meanwhile. */
async function show(find) {
  const mine = {};
  latest = mine;
  update({ opening: true });
  try {
    const { id: photo, subject } = await patiently(find, (problem) => {
      if (latest === mine) toast(problem.message);
      return latest === mine;
    });
    const { unplaced, ...plain } = state.doc;
    const fits = unplaced && (await hasFace(photo, unplaced.face));
    if (latest !== mine) return;
    commit(withPhoto(fits ? state.doc : plain, photo, subject));
    toast(fits ? "The loaded settings' face and dragged points are on this photo." : "");
  } catch (problem) {
    if (latest === mine) toast(problem.message);
  } finally {
    if (latest === mine) update({ opening: false });
  }
}

/** In the Group view, a photo's people join the group. */
const open = (find) => (state.inGroup ? addToGroup([find]) : (showing = show(find)));
const finder = (file) => () => add(file, "open_photo", lastingFiles());

export const photoOpened = () => showing;
export const openExample = (index) => open(async () => config.examples[index]);
export const openPhoto = (file) => open(finder(file));
export const openGroupPhotos = (files) => addToGroup(files.map(finder));

const asFont = async (file) => ({ file: (await add(file, "open_font", filesInUse())).id });
export const openFont = async (file) => adjust({ font: await asFont(file) });

const asStyle = async (file) => ({ picture: (await add(file, "open_reference", filesInUse())).id });
export const openReference = async (file) => adjust({ style: await asStyle(file) });

async function hasFace(photo, face) {
  return !face || face < (await call("faces", { photo: source(photo) })).faces.length;
}

export async function openSettings(file) {
  const { document: saved, reference } = await call("load_settings", { photo: new Upload(file) });
  const style = reference ? await asStyle(await fetched(reference)) : saved.style;
  const face = Number.isInteger(saved.face) ? saved.face : null; // For "subject" and "all".
  const font = saved.font && (await asFont(await fetched(`data:font/sfnt;base64,${saved.font.sfnt}`)));
  const entries = { ...saved, face, font, style: style ?? config.defaults.style };
  // GIF is no choice under Export: it is what an animation is, unless it is WebP.
  if (entries.export?.format === "gif") entries.export.format = config.export.format;
  if (entries.group && entries.export?.layout === "group") return useGroup(entries);
  if (!entries.photo || face === null) return useHere(entries);
  const atHand = isAtHand(entries.photo);
  commit(withEntries(state.doc, entries, atHand));
  if (atHand) return toast("Settings loaded.");
  toast("Settings loaded. Choose the photo that they were saved with to get the same picture.", {
    label: "This is that photo",
    click: () => useHere(entries).catch((problem) => toast(problem.message)),
  });
}

/** The group comes into view at once, and is drawn when all its photos are here. */
function useGroup(entries) {
  const doc = withEntries(state.doc, entries.face === null ? { ...entries, photo: null } : entries, true);
  commit(withGroup(doc, doc.group));
  update({ view: "portrait" });
  toast(`Settings loaded. ${missingPhotos()}`.trim());
}

/** For settings that name no photo, or a copy of this one whose file differs. */
async function useHere(entries) {
  const { photo } = state.person;
  const face = entries.face ?? (await call("open_photo", { photo: source(photo) })).subject;
  const fits = await hasFace(photo, face);
  const moved = (other) => (other.photo === entries.photo ? { ...other, photo } : other);
  const others = (entries.others ?? []).filter((other) => other.photo === entries.photo).map(moved);
  const here = { ...entries, photo, face, others, group: entries.group?.map(moved) };
  const doc = withEntries(state.doc, fits ? here : entries, fits);
  const unplaced = { face: entries.face, edits: entries.edits };
  const mayBeForTheNext = !entries.photo && (unplaced.face > 0 || unplaced.edits.length > 0);
  commit(mayBeForTheNext ? { ...doc, unplaced } : doc);
  toast(fits ? "Settings loaded." : `Settings loaded, but this photo has no face ${face + 1}.`);
}
