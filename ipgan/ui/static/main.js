// The entry point: what the Gradio components in widgets.py call.

import { api } from "./api.js";
import { batch } from "./batch.js";
import { bodies } from "./bodies.js";
import { config } from "./config.js";
import { toast } from "./dom.js";
import { openGroup } from "./grouping.js";
import { markIdleControls } from "./idle.js";
import { connect } from "./link.js";
import { paper } from "./paper.js";
import { people } from "./people.js";
import { photo } from "./photo.js";
import { backdrops, styles, variations } from "./pickers.js";
import { saving } from "./saving.js";
import { stage } from "./stage.js";
import { adjust, begin, chooseOutput, ready, state } from "./state.js";
import { tools } from "./tools.js";
import { scrollPastSliders } from "./touch.js";
import { words } from "./words.js";

const SKIP = { __type__: "update" }; // What `gr.skip()` returns.

const whenReady = (part) => (element) => ready.then(() => part(element));

// What each Gradio control holds, or is about to.
let onShow;

export const parts = {
  header(_element, { props, server, upload, trigger }) {
    connect(server, upload);
    begin(JSON.parse(JSON.stringify(props.config)), () => trigger("change"));
    onShow = { ...config.defaults, ...config.export };
    markIdleControls();
    scrollPastSliders();
  },
  ...Object.fromEntries(
    Object.entries({
      ...{ photo, stage, tools, people, styles, bodies, words, variations, backdrops },
      ...{ paper, saving, batch, api },
    }).map(([name, part]) => [name, whenReady(part)]),
  ),
};

/** A Gradio control was changed by the user, or echoes what `shown` gave it. */
export async function entered(name, value) {
  await ready;
  if (value === onShow[name]) return;
  onShow[name] = value;
  const options = { typed: true, gesture: typeof value === "string" ? null : name };
  if (name === "layout" && value === "group") {
    await openGroup();
  } else if (name in config.export) {
    chooseOutput({ [name]: value }, options);
  } else if (typeof value === "number") {
    // A number that is still being typed, such as the 1 of 1024, may fall short of its range.
    const { low, high, step } = config.ranges[name];
    if (value > high || value < Math.min(low, 0)) toast(`${name} goes from ${low} to ${high}.`);
    const within = Math.min(high, Math.max(low, value));
    adjust({ [name]: step >= 1 ? Math.round(within) : within }, options);
  }
}

/**
 * Updates for the Gradio controls with these names. Gradio applies them a moment later, so a
 * control that is right already is skipped: it would lose whatever was typed in between.
 */
export async function shown(names) {
  await ready;
  const before = onShow;
  onShow = { ...state.settings, ...state.doc.output };
  return names.map((name) => (onShow[name] === before[name] ? SKIP : onShow[name]));
}

export function resetFeatures() {
  adjust(Object.fromEntries(config.features.map((name) => [name, config.defaults[name]])));
}
