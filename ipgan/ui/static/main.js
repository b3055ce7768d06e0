// The entry point: what the Gradio components in widgets.py call.

import { toast } from "./dom.js";
import { connect, prepared } from "./link.js";
import { photo } from "./photo.js";
import { backdrops, styles, variations } from "./pickers.js";
import { chosenOutput, offer, saving } from "./saving.js";
import { stage } from "./stage.js";
import { adjust, begin, config, order, ready, state, update } from "./state.js";
import { tools } from "./tools.js";

const SKIP = { __type__: "update" }; // What `gr.skip()` returns.

const whenReady = (part) => (element) => ready.then(() => part(element));

// What each Gradio control holds, or is about to.
let onShow;

export const parts = {
  header(element, { props, server, upload, trigger }) {
    connect(server, upload);
    begin(JSON.parse(JSON.stringify(props.config)), () => trigger("change"));
    onShow = forControls();
  },
  ...Object.fromEntries(
    Object.entries({ photo, stage, tools, styles, variations, backdrops, saving }).map(
      ([name, part]) => [name, whenReady(part)],
    ),
  ),
};

const isSeed = (text) => /^\s*[-+]?\d+\s*$/.test(text);

function forControls() {
  const { style } = state.settings;
  return { ...state.settings, ...state.output, seed: isSeed(style) ? style : "" };
}

/** A Gradio control was changed by the user, or echoes what `shown` gave it. */
export async function entered(name, value) {
  await ready;
  if (value === onShow[name]) return;
  onShow[name] = value;
  if (name in state.output) {
    update({ output: { ...state.output, [name]: value } }, { typed: true });
  } else if (name === "seed") {
    if (isSeed(value)) adjust({ style: value.trim() }, { typed: true });
  } else if (typeof value === "number") {
    // A number that is still being typed, such as the 1 of 1024, may fall short of its range.
    const { low, high, step } = config.ranges[name];
    if (value > high || value < Math.min(low, 0)) toast(`${name} goes from ${low} to ${high}.`);
    const within = Math.min(high, Math.max(low, value));
    adjust({ [name]: step >= 1 ? Math.round(within) : within }, { typed: true });
  }
}

/**
 * Updates for the Gradio controls with these names. Gradio applies them a moment later, so a
 * control that is right already is skipped: it would lose whatever was typed in between.
 */
export function shown(names) {
  const before = onShow;
  onShow = forControls();
  return names.map((name) => (onShow[name] === before[name] ? SKIP : onShow[name]));
}

export function resetFeatures() {
  adjust(Object.fromEntries(config.features.map((name) => [name, config.defaults[name]])));
}

/** A batch takes the current look, but not the points dragged on one face. */
export async function batchInputs(photos, everyone) {
  const request = { ...order({ edits: [] }, chosenOutput()), photo: null };
  return [photos, everyone, JSON.stringify(await prepared(request, { again: true }))];
}

/** The ZIP downloads at once: it could expire before someone who has walked away is back. */
export function batchDone(file) {
  if (file) offer({ path: file.path, name: "caricatures.zip" });
}
