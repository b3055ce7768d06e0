// A control that does nothing to the picture in view says so, and fades.

import { config } from "./config.js";
import { paperFor, takesDpi, takesSize } from "./output.js";
import { state, watch } from "./state.js";

const REASONS = {
  noise: ({ alpha }) => alpha === 0 && "The noise does nothing while α is 0.",
  features: ({ alpha }) => alpha === 0 && "The features do nothing while α is 0.",
  variations: ({ alpha }) => alpha === 0 && "The takes are all alike while α is 0.",
  styles: ({ strength }) => strength === 0 && "No style shows while the paint strength is 0.",
  backdrops: () => state.view === "scene" && "The whole photo keeps its own backdrop.",
  bodies: () => state.view === "scene" && "In the whole photo, people keep their own bodies.",
  words: () => state.view === "scene" && "The whole photo takes no words.",
  paper: (_, { layout }) => !config.layouts[layout].paged && "A page is for a caricature or a group.",
  size(_, { layout }) {
    if (state.view === "scene" || layout === "scene") return "The whole photo keeps its own size.";
    const { page = config.avatar } = paperFor(layout);
    if (page !== config.avatar) return "The page and its DPI set the size.";
    return !takesSize(layout) && "Stickers have the size that chat apps take.";
  },
  dpi: (_, { layout }) => !takesDpi(layout) && "An animation or a sticker pack has no print size.",
};

export function markIdleControls() {
  // A style sheet, since Gradio mounts its controls in its own time.
  const sheet = document.head.appendChild(document.createElement("style"));
  watch(() => {
    const rules = Object.entries(REASONS).map(([id, reason]) => {
      const why = reason(state.settings, state.doc.output);
      return why ? `#${id}::before { content: "${why}"; } #${id} > * { filter: opacity(0.55); }` : "";
    });
    if (sheet.textContent !== rules.join("")) sheet.textContent = rules.join("");
  });
}
