// Everything about a visit. It lives here, so the server can forget a visit at no cost.

export const config = {};
export const state = {
  photo: 0, // An example's number, or an Upload.
  face: 0,
  faces: [], // Thumbnails, once they are found.
  view: "portrait",
  settings: {}, // As ipgan.Settings, but that a reference style is an Upload.
  history: [], // Earlier values of settings.edits.
  output: { layout: "portrait", format: "png", dpi: 300 },
};

const watchers = [];
const editsByFace = new Map();
let refreshControls, started;
export const ready = new Promise((resolve) => (started = resolve));

export function begin(given, refresh) {
  Object.assign(config, given);
  state.settings = config.defaults;
  refreshControls = refresh;
  started();
}

/** Calls `watcher` now, and after every change. */
export function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

/** `typed` says that Gradio's controls already show the change. */
export function update(changes, { typed = false } = {}) {
  Object.assign(state, changes);
  for (const watcher of watchers) watcher();
  if (!typed) refreshControls();
}

export function adjust(settings, options) {
  update({ settings: { ...state.settings, ...settings } }, options);
}

export function choosePhoto(photo) {
  if (photo === state.photo) return;
  editsByFace.clear();
  update({ photo, face: 0, faces: [], history: [], settings: { ...state.settings, edits: [] } });
}

export function chooseFace(face) {
  editsByFace.set(state.face, state.settings.edits);
  const settings = { ...state.settings, edits: editsByFace.get(face) ?? [] };
  update({ face, history: [], settings, view: state.view === "scene" ? "portrait" : state.view });
}

/** Makes the next change to the dragged points one that `undo` takes back. */
export function remember() {
  state.history = [...state.history, state.settings.edits];
}

export function undo() {
  if (!state.history.length) return;
  const settings = { ...state.settings, edits: state.history.at(-1) };
  update({ settings, history: state.history.slice(0, -1) });
}

/** A request for the current picture, with some settings and output choices changed. */
export function order(changes = {}, output = {}) {
  const { style, ...settings } = { ...state.settings, ...changes };
  // Points dragged on one face mean nothing on the others.
  const shared = output.face === "all" || output.layout === "scene";
  if (shared && state.faces.length > 1) settings.edits = [];
  const named = typeof style === "string";
  return {
    photo: state.photo,
    reference: named ? null : style,
    settings: named ? { ...settings, style } : settings,
    output: { face: state.face, ...output },
  };
}

/** Tells requests apart by whose face they show. */
export const subject = (request) => JSON.stringify([request.photo, request.output.face]);
