// The one owner of a visit's state. It lives in the tab, so the server can forget it at no cost.

import { config } from "./config.js";
import { adjusted, blank, settingsOf, toEntries, withFace, withOutput } from "./doc.js";
import { paths, restore, source, uploadOf } from "./files.js";
import { History } from "./history.js";
import { readVisit, writeVisit } from "./session.js";

const KEEP_MS = 300;
const watchers = [];
const facesByPhoto = new Map();
let history, refreshControls, started, keepTimer;
export const ready = new Promise((resolve) => (started = resolve));

export const state = {
  view: "portrait",
  warnings: [], // Of the face in view: why it may draw poorly.
  opening: false, // A new photo is on its way.
  batchLength: 0, // The photos listed for a batch that has not finished. A reload loses them.

  get doc() {
    return history.present;
  },
  get person() {
    return this.doc.people[0];
  },
  get settings() {
    return settingsOf(this.doc);
  },
  /** Thumbnails of the photo's faces, once they are found. */
  get faces() {
    return facesOf(this.person.photo);
  },
  /** Whether the picture is of the group, and not of `person` alone. */
  get inGroup() {
    return this.view === "portrait" && this.doc.output.layout === "group" && this.doc.group.length > 0;
  },
  get canUndo() {
    return history.past.length > 0;
  },
  get canRedo() {
    return history.future.length > 0;
  },
};

/** `refresh` has Gradio's controls show the document again. */
export function begin(given, refresh) {
  Object.assign(config, given);
  const { steps = { present: blank() }, files = {}, ...rest } = readVisit();
  history = new History(steps);
  restore(files);
  Object.assign(state, rest);
  refreshControls = refresh;
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, endGesture, true);
  addEventListener("pagehide", keep);
  started();
}

/** The ids of the files that are still needed once another photo is in view. */
export function lastingFiles() {
  const { style, font } = state.settings;
  return [style.picture, font?.file, ...state.doc.group.map(({ photo }) => photo)];
}

export const filesInUse = () => [state.person.photo, ...lastingFiles()];
export const facesOf = (photo) => facesByPhoto.get(photo) ?? null;

function keep() {
  const { view, batchLength } = state;
  writeVisit({ steps: history, files: paths(), view, batchLength }, filesInUse());
}

/** Calls `watcher` now, and after every change. */
export function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

/** Changes what is not in the document, and so not in its history. */
export function update(changes = {}) {
  Object.assign(state, changes);
  for (const watcher of watchers) watcher();
  clearTimeout(keepTimer);
  keepTimer = setTimeout(keep, KEEP_MS);
}

export function foundFaces(photo, faces) {
  facesByPhoto.set(photo, faces);
  update();
}

/** Makes `doc` the document. `typed` says that Gradio's controls already show the change. */
export function commit(doc, { gesture, typed = false } = {}) {
  history.record(doc, gesture);
  update();
  if (!typed) refreshControls();
}

export const endGesture = () => history.endGesture();

/** `direction` is "undo" or "redo". */
export function travel(direction) {
  history[direction]();
  update();
  refreshControls();
}

export function adjust(changes, options) {
  commit(adjusted(state.doc, changes, state.view === "scene"), options);
}

export const chooseOutput = (changes, options) => commit(withOutput(state.doc, changes), options);

export function chooseFace(face) {
  if (state.view === "scene") state.view = "portrait";
  commit(withFace(state.doc, face));
}

/** A request to draw `doc`, with some of its entries changed. */
export function order(changes = {}, doc = state.doc) {
  const alone = { others: [], group: [], export: {} };
  const { style, font, ...entries } = { ...toEntries(doc), ...alone, ...changes };
  return {
    photo: source(entries.photo),
    reference: style.picture ? uploadOf(style.picture) : null,
    font: font ? uploadOf(font.file) : null,
    document: style.picture ? entries : { ...entries, style },
  };
}

/** A request that draws every face of the photo, each with its own shape. */
export function photoOrder(changes) {
  const others = toEntries(state.doc).others.filter(({ photo }) => photo === state.person.photo);
  return order({ ...changes, others });
}

/** A request that draws the group. It is the same whichever of them is in view. */
export function groupOrder(changes) {
  const { group } = toEntries(state.doc);
  return { ...order({ ...group[0], group, ...changes }), group: group.map(({ photo }) => source(photo)) };
}

/** Tells requests apart by whose face they show. */
export const subject = (request) => JSON.stringify([request.photo, request.document.face]);
