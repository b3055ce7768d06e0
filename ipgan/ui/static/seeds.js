// A box that shows the seed in use, and takes a typed one.

import { config } from "./config.js";
import { adjust, state, watch } from "./state.js";

const isSeed = (text) => new RegExp(`^(?:${config.seedPattern})$`).test(text);
/** The seed that `text` spells, with or without the # of a tile's label; or null. */
function seedIn(text) {
  const bare = text.trim().replace(/^#\s*/, "");
  return isSeed(bare) ? String(BigInt(bare)) : null;
}

/** `element` holds the box for the setting `name`, and the place for its message. */
export function seedBox(element, name) {
  const [box, message] = [element.querySelector(".seed input"), element.querySelector(".mistake")];
  let before = null; // The setting when typing began.
  let shown;

  function complain(wrong) {
    box.ariaInvalid = String(wrong);
    message.textContent = wrong ? "A seed is a whole number in plain digits, such as 777." : "";
  }

  box.addEventListener("input", () => {
    before ??= state.settings[name];
    const seed = seedIn(box.value);
    complain(seed === null && !/^[\s#+-]*$/.test(box.value));
    // The 1 of "1,000" was a seed while it was typed, and must not stay one.
    shown = seed ?? before;
    adjust({ [name]: shown }, { gesture: name, typed: true });
  });
  box.addEventListener("blur", () => {
    before = null;
    if (!message.textContent) show();
  });

  function show() {
    [shown, before] = [state.settings[name], null];
    box.value = typeof shown === "string" && isSeed(shown) ? shown : "";
    complain(false);
  }
  watch(() => state.settings[name] === shown || show());
}
