// The caption, name and speech bubble, and a font for them.

import { actions, filePicker, working } from "./dom.js";
import { field } from "./fields.js";
import { openFont } from "./opening.js";
import { adjust, state, watch } from "./state.js";

export function words(element) {
  for (const box of element.querySelectorAll("textarea")) {
    const { name } = box;
    const write = (text) => adjust({ [name]: text }, { gesture: name, typed: true });
    field(box, () => state.settings[name], write);
  }
  const [choose, remove] = element.querySelectorAll("[data-do]");
  actions(element, {
    font: filePicker(element.querySelector("input[type=file]"), ([file]) =>
      working(choose, () => openFont(file)),
    ),
    bundled: () => adjust({ font: null }),
  });
  watch(() => {
    const { font } = state.settings;
    remove.hidden = !font;
    element.querySelector(".hint").textContent = font
      ? "In your font."
      : "Scripts other than Latin, Greek and Cyrillic need a font of yours.";
  });
}
