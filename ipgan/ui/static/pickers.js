// The galleries: styles, variations and backdrops.

import { config } from "./config.js";
import { withFace } from "./doc.js";
import { actions, filePicker, title, working } from "./dom.js";
import { openReference } from "./opening.js";
import { seedBox } from "./seeds.js";
import { adjust, chooseFace, state, watch } from "./state.js";
import { thumbnail, tiles } from "./tiles.js";

const BACKDROPS = { style: "Painted", original: "Original", transparent: "Clear" };
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** A tile that applies `changes`, drawn over `base` or else over the current settings. */
export const choice = (label, changes, base = {}) => ({
  label,
  pressed: Object.entries(changes).every(([name, value]) => isSame(state.settings[name], value)),
  click: () => adjust(changes),
  request: thumbnail({ ...base, ...changes }),
});

export function styles(element) {
  // Drawn at the default shape, so that moving a slider does not repaint them all.
  const tile = (label, style) => choice(label, { style }, config.defaults);
  const named = element.querySelector(".named");
  let reference = null;
  let seeds = config.seeds;

  const pick = filePicker(element.querySelector("input[type=file]"), ([file]) =>
    working(named.lastChild, () => openReference(file)),
  );
  tiles(named, () => {
    if (state.settings.style.picture) reference = state.settings.style;
    const own = reference ? tile("Your own", reference) : { label: "Your own", pressed: false };
    if (!reference || own.pressed) own.click = pick;
    const label = (name) => title(name.replace(/^popart$/, "pop art"));
    return [...config.styles.map((name) => tile(label(name), name)), own];
  });
  named.lastChild.title = "Take the style from a picture of yours";
  named.lastChild.dataset.drop = "style";

  seedBox(element, "style");
  const refresh = tiles(element.querySelector(".seeds"), () =>
    seeds.map((seed) => tile(`#${seed}`, String(seed))),
  );
  actions(element, {
    deal() {
      const first = 10 + Math.floor(Math.random() * 99_980);
      seeds = seeds.map((_, index) => first + index);
      refresh();
    },
  });
}

export function variations(element) {
  let first = 1;
  seedBox(element, "noise_seed");
  const refresh = tiles(element.querySelector(".noises"), () =>
    Array.from({ length: config.variations }, (_, index) =>
      choice(`Take ${first + index}`, {
        noise: state.settings.noise || config.variationNoise,
        noise_seed: String(first + index),
      }),
    ),
  );
  actions(element, {
    deal() {
      first += config.variations;
      refresh();
    },
  });
  tiles(element.querySelector(".alphas"), () =>
    config.alphas.map((alpha) => choice(`α ${alpha}`, { alpha })),
  );

  const everyone = element.querySelector(".everyone");
  watch(() => (everyone.hidden = !(state.faces?.length > 1)));
  tiles(everyone.querySelector(".tiles"), () =>
    (state.faces ?? []).map((_, face) => ({
      label: `Person ${face + 1}`,
      pressed: face === state.person.face,
      click: () => chooseFace(face),
      request: thumbnail({}, withFace(state.doc, face)),
    })),
  );
}

export function backdrops(element) {
  const colour = element.querySelector("input[type=color]");
  colour.addEventListener("input", () =>
    adjust({ backdrop: colour.value }, { gesture: "backdrop", typed: true }),
  );
  tiles(element.querySelector(".tiles"), () => {
    if (state.settings.backdrop.startsWith("#")) colour.value = state.settings.backdrop;
    const all = { ...BACKDROPS, [colour.value]: "Colour" };
    // The photo's own backdrop comes with its own shoulders.
    const body = (backdrop) => backdrop === "original" && { body: config.defaults.body };
    return Object.entries(all).map(([backdrop, label]) => choice(label, { backdrop, ...body(backdrop) }));
  });
}
