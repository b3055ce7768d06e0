// Downloads, and settings files.

import { toEntries } from "./doc.js";
import { actions, filePicker, save, working } from "./dom.js";
import { address, call } from "./link.js";
import { openSettings } from "./opening.js";
import { chosenOutput } from "./output.js";
import { groupOrder, order, photoOrder, state, watch } from "./state.js";

const CM_PER_INCH = 2.54;
/** The layouts that are as wide as the size setting. */
const SQUARE = ["portrait", "sticker", "overlay"];

function fetchAndSave(button, name, request) {
  return working(button, async () => {
    const file = await call(name, request);
    save(address(file.path), file.name);
  });
}

export function download(button, output, everyone = false) {
  const ask = output.layout === "group" && state.doc.group.length ? groupOrder : photoOrder;
  return fetchAndSave(button, "download", { ...ask({ export: output }), everyone });
}

export function saving(element) {
  const loadButton = element.querySelector("[data-do=load]");
  actions(element, {
    export: (button) => download(button, chosenOutput()),
    stickers: (button) => download(button, chosenOutput("stickers")),
    save(button) {
      const request = order({ ...toEntries(state.doc), export: chosenOutput() });
      // Settings can be saved even while their photo is lost.
      return fetchAndSave(button, "save_settings", { ...request, photo: null });
    },
    load: filePicker(element.querySelector("input[type=file]"), ([file]) =>
      working(loadButton, () => openSettings(file)),
    ),
  });
  watch(() => {
    const { layout, dpi, page } = chosenOutput();
    const inches = state.settings.size / dpi;
    element.querySelector(".hint").textContent =
      dpi > 0 && !page && SQUARE.includes(layout)
        ? `Prints ${(CM_PER_INCH * inches).toFixed(1)} cm (${inches.toFixed(1)} in) wide.`
        : "";
  });
}
