// The bar under the picture: its view, undo and redo, and the quick download.

import { actions } from "./dom.js";
import { openGroup } from "./grouping.js";
import { describe, formatName, viewedOutput } from "./output.js";
import { download } from "./saving.js";
import { adjust, chooseOutput, state, travel, update, watch } from "./state.js";

const HINTS = {
  compare: "Drag the line across the picture.",
  reshape: "Drag any dot.",
  overlay: "Each arrow is one control point's move.",
  scene: "Here the sliders change everyone.",
};

function shortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return null;
  const key = event.key.toLowerCase();
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return key === "y" && event.ctrlKey ? "redo" : null;
}

function chooseView(view) {
  if (view === "group") return openGroup();
  if (view === "portrait" && state.doc.output.layout === "group") chooseOutput({ layout: view });
  update({ view });
}

export function tools(element) {
  const views = element.querySelectorAll("[data-view]");
  const [undoButton, redoButton, resetButton, downloadButton] = element.querySelectorAll("[data-do]");
  for (const button of views) {
    button.addEventListener("click", () => chooseView(button.dataset.view));
  }
  actions(element, {
    undo: () => travel("undo"),
    redo: () => travel("redo"),
    reset: () => adjust({ edits: [] }),
    download: (button) => download(button, viewedOutput()),
  });
  // In a box too, as every box shows a part of the document.
  document.addEventListener("keydown", (event) => {
    if (!shortcut(event) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    travel(shortcut(event));
  });
  watch(() => {
    const view = state.inGroup ? "group" : state.view;
    for (const button of views) button.ariaPressed = String(button.dataset.view === view);
    undoButton.disabled = !state.canUndo;
    redoButton.disabled = !state.canRedo;
    resetButton.hidden = state.view !== "reshape";
    resetButton.disabled = !state.settings.edits.length;
    const output = viewedOutput();
    downloadButton.textContent = `Download ${formatName(output.format)}`;
    element.querySelector(".hint").textContent = `${HINTS[state.view] ?? ""} ${describe(output)}`.trim();
  });
}
