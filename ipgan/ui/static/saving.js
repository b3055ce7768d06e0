// Downloads, and settings files.

import { actions, filePicker, make, toast, working } from "./dom.js";
import { call, Upload } from "./link.js";
import { order, remember, state, update, watch } from "./state.js";

export function offer({ path, name }) {
  const href = new URL(`gradio_api/file=${encodeURIComponent(path)}`, document.baseURI);
  make("a", { href, download: name }).click();
}

export function download(button, output) {
  return working(button, async () => offer(await call("download", order({}, output))));
}

/** The choices under Export. */
export function chosenOutput() {
  const { layout, format, dpi } = state.output;
  return { layout, format: layout === "animation" && format !== "webp" ? "gif" : format, dpi };
}

async function load(file) {
  const { settings, face, reference } = await call("load_settings", { photo: new Upload(file) });
  if (reference) settings.style = new Upload(await (await fetch(reference)).blob());
  const { faces } = await call("faces", { photo: state.photo }).catch(() => ({ faces: [] }));
  remember();
  update({ settings, face: face < faces.length ? face : state.face });
  toast("Settings loaded.");
}

export function saving(element) {
  const loadButton = element.querySelector("[data-do=load]");
  actions(element, {
    export: (button) => download(button, chosenOutput()),
    save: (button) => working(button, async () => offer(await call("save_settings", order()))),
    load: filePicker(element, (file) => working(loadButton, () => load(file))),
  });
  watch(() => {
    const { layout, dpi } = state.output;
    const inches = state.settings.size / dpi;
    const printed = dpi > 0 && ["portrait", "sticker", "overlay"].includes(layout);
    element.querySelector(".hint").textContent = printed
      ? `Prints ${(2.54 * inches).toFixed(1)} cm (${inches.toFixed(1)} in) wide.`
      : "";
  });
}
