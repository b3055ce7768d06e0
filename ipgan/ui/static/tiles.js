// A row of buttons that each show the face as a click would draw it.

import { addChore, attempt, wake } from "./chores.js";
import { config } from "./config.js";
import { make } from "./dom.js";
import { call } from "./link.js";
import { order, subject, watch } from "./state.js";

const wordless = () => ({ font: null, ...Object.fromEntries(config.words.map((name) => [name, ""])) });

/** A thumbnail's request: the current picture or `doc`'s, with some settings changed and no words. */
export const thumbnail = (changes, doc) => ({
  ...order({ ...changes, ...wordless(), size: config.tileSize }, doc),
  view: "tile",
});

/**
 * `list` returns the tiles as {label, pressed, click, request}; one with no request shows a plus.
 * Returns a function that lists them again.
 */
export function tiles(element, list) {
  const slots = [];

  function refresh() {
    const given = list();
    for (const { button } of slots.splice(given.length)) button.remove();
    given.forEach((tile, index) => {
      const slot = (slots[index] ??= add());
      const whose = tile.request && subject(tile.request) + tile.label;
      if (whose !== slot.whose) [slot.image.hidden, slot.drawn] = [true, undefined];
      Object.assign(slot, tile, { whose, request: tile.request, key: JSON.stringify(tile.request) });
      slot.caption.textContent = tile.label;
      slot.button.ariaPressed = String(tile.pressed);
      slot.button.ariaBusy = String(slot.key !== slot.drawn);
      slot.button.classList.toggle("empty", !tile.request);
    });
    wake();
  }

  function add() {
    const slot = { image: make("img", { alt: "", hidden: true }), caption: make("span") };
    const face = make("span", { className: "face" }, slot.image);
    const properties = { className: "tile", onclick: () => slot.click() };
    slot.button = element.appendChild(make("button", properties, face, slot.caption));
    return slot;
  }

  function draw(slot) {
    const { key, request } = slot;
    let src;
    return attempt(
      async () => (src = (await call("picture", request)).image),
      (problem) => {
        if (slot.key !== key) return;
        // What stops one tile, such as a photo with no face, would stop the rest.
        for (const done of problem ? slots : [slot]) {
          Object.assign(done.image, problem ? { hidden: true } : { src, hidden: false });
          done.drawn = done.key;
          done.button.ariaBusy = "false";
        }
      },
    );
  }

  addChore(2, () => {
    // Tiles that are folded away wait until they are opened.
    const slot = element.offsetParent && slots.find(({ key, drawn }) => key !== drawn);
    return slot && (() => draw(slot));
  });
  new ResizeObserver(() => wake()).observe(element);
  watch(refresh);
  return refresh;
}
