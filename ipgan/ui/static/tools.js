// The bar under the picture: its view, undo and reset, and the quick download.

import { actions } from "./dom.js";
import { download } from "./saving.js";
import { adjust, remember, state, undo, update, watch } from "./state.js";

const HINTS = {
  portrait: () => `${state.settings.size} px. For more, see Export.`,
  compare: () => "Drag the line across the picture.",
  reshape: () => "Drag any dot.",
  overlay: () => "Each arrow is one control point's move.",
  scene: () => "Downloads at the photo's own size.",
};

export function tools(element) {
  const views = element.querySelectorAll("[data-view]");
  const [undoButton, resetButton] = element.querySelectorAll("[data-do]");
  for (const button of views) {
    button.addEventListener("click", () => update({ view: button.dataset.view }));
  }
  actions(element, {
    undo,
    reset() {
      remember();
      adjust({ edits: [] });
    },
    download: (button) =>
      download(button, { layout: state.view === "reshape" ? "portrait" : state.view }),
  });
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, input:not([type=range])");
    const pressed = (event.ctrlKey || event.metaKey) && event.key === "z";
    if (pressed && !typing && state.view === "reshape") undo();
  });
  watch(() => {
    for (const button of views) button.ariaPressed = String(button.dataset.view === state.view);
    undoButton.hidden = resetButton.hidden = state.view !== "reshape";
    undoButton.disabled = !state.history.length;
    resetButton.disabled = !state.settings.edits.length;
    element.querySelector(".hint").textContent = HINTS[state.view]();
  });
}
