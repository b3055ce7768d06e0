// The ways in for a photo, and the choice of face.

import { webcam } from "./camera.js";
import { addChore, attempt } from "./chores.js";
import { config } from "./config.js";
import { actions, filePicker, make, named, toast } from "./dom.js";
import { dropAndPaste, receive } from "./dropping.js";
import { source } from "./files.js";
import { call } from "./link.js";
import { openExample, openPhoto } from "./opening.js";
import { chosenOutput } from "./output.js";
import { download } from "./saving.js";
import { chooseFace, foundFaces, state, watch } from "./state.js";

function round(src, label, click) {
  const image = make("img", { src, alt: "" });
  return make("button", { className: "round", ariaLabel: label, onclick: click }, image);
}

export function photo(element) {
  const print = element.querySelector(".print img");
  const faces = element.querySelector(".faces");
  const warnings = element.querySelector(".warnings");
  const examples = config.examples.map(({ thumbnail }, index) =>
    round(thumbnail, `Example ${index + 1}`, () => openExample(index)),
  );
  element.querySelector(".examples").append(...examples);
  actions(element, {
    choose: filePicker(element.querySelector("input[type=file]"), (files) => receive(named(files))),
    camera: webcam(element.querySelector("dialog"), openPhoto),
    everyone(button) {
      const { layout } = state.doc.output;
      return download(button, chosenOutput(layout === "group" ? "portrait" : layout), true);
    },
  });
  dropAndPaste(element.querySelector(".dropping"));

  let current, printed, searched, listed;
  const showPrint = (photo) =>
    attempt(
      async () => {
        const { image } = await call("photo", { photo });
        if (photo === current) Object.assign(print, { src: image, hidden: false });
      },
      () => (printed = photo),
    );
  const findFaces = (photo, id) =>
    attempt(
      async () => foundFaces(id, (await call("faces", { photo })).faces),
      (problem) => {
        searched = photo;
        if (problem && photo === current && !print.hidden) toast(problem.message);
      },
    );
  addChore(0, () => {
    if (printed !== current) return () => showPrint(current);
    if (!state.faces && searched !== current) return () => findFaces(current, state.person.photo);
  });

  watch(() => {
    const { photo: id, face } = state.person;
    const sentences = state.warnings.join(" ");
    if (warnings.textContent !== sentences) warnings.textContent = sentences;
    warnings.hidden = !sentences;
    if (current !== source(id)) {
      current = source(id);
      printed = searched = null;
      print.hidden = true;
      showPrint(current).catch(() => {}); // The chore tries again.
    }
    if (listed !== state.faces) {
      listed = state.faces;
      const found = listed ?? [];
      faces.replaceChildren(
        ...found.map((src, index) => round(src, `Face ${index + 1}`, () => chooseFace(index))),
      );
      element.querySelector(".group").hidden = found.length < 2;
      element.querySelector("[data-do=everyone]").textContent = `Download all ${found.length}`;
    }
    for (const [index, each] of [...faces.children].entries()) each.ariaPressed = String(index === face);
    for (const [index, each] of examples.entries()) each.ariaPressed = String(index === current);
  });
}
