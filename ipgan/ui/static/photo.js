// The ways in for a photo, and the choice of face.

import { webcam } from "./camera.js";
import { addChore, attempt } from "./chores.js";
import { actions, filePicker, make, toast } from "./dom.js";
import { call, Upload } from "./link.js";
import { download } from "./saving.js";
import { chooseFace, choosePhoto, config, state, update, watch } from "./state.js";

const open = (file) => choosePhoto(new Upload(file));

function round(src, label, click) {
  const image = make("img", { src, alt: "" });
  return make("button", { className: "round", ariaLabel: label, onclick: click }, image);
}

export function photo(element) {
  const print = element.querySelector(".print img");
  const faces = element.querySelector(".faces");
  const examples = config.examples.map((src, index) =>
    round(src, `Example ${index + 1}`, () => choosePhoto(index)),
  );
  element.querySelector(".examples").append(...examples);
  actions(element, {
    choose: filePicker(element, open),
    camera: webcam(element.querySelector("dialog"), open),
    everyone: (button) => download(button, { face: "all" }),
  });
  dropAndPaste(element.querySelector(".dropping"));

  let current, printed, searched, listed;
  const showPrint = (photo) =>
    attempt(
      async () => {
        const { image } = await call("photo", { photo });
        if (photo === state.photo) Object.assign(print, { src: image, hidden: false });
      },
      () => (printed = photo),
    );
  const findFaces = (photo) =>
    attempt(
      async () => {
        const reply = await call("faces", { photo });
        if (photo === state.photo) update({ faces: reply.faces }, { typed: true });
      },
      (problem) => {
        searched = photo;
        if (problem && photo === state.photo && !print.hidden) toast(problem.message);
      },
    );
  addChore(0, () => {
    if (printed !== state.photo) return () => showPrint(state.photo);
    if (searched !== state.photo) return () => findFaces(state.photo);
  });

  watch(() => {
    if (current !== state.photo) {
      current = state.photo;
      printed = searched = null;
      print.hidden = true;
      showPrint(current).catch(() => {}); // The chore tries again.
    }
    if (listed !== state.faces) {
      listed = state.faces;
      faces.replaceChildren(
        ...listed.map((src, index) => round(src, `Face ${index + 1}`, () => chooseFace(index))),
      );
      element.querySelector(".group").hidden = listed.length < 2;
      element.querySelector("[data-do=everyone]").textContent = `Download all ${listed.length}`;
    }
    [...faces.children].forEach((face, index) => (face.ariaPressed = String(index === state.face)));
    examples.forEach((example, index) => (example.ariaPressed = String(index === state.photo)));
  });
}

function dropAndPaste(veil) {
  // The batch has a drop zone of its own.
  const ours = (event) =>
    event.dataTransfer.types.includes("Files") && !event.target.closest?.("#batch-photos");
  let timer;
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    veil.classList.toggle("on", ours(event));
    clearTimeout(timer);
    timer = setTimeout(() => veil.classList.remove("on"), 400);
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    veil.classList.remove("on");
    const { files, types } = event.dataTransfer;
    if (types.includes("text/uri-list") && !files.length) {
      toast("That is a link, and this app fetches none; save the photo, then drop the file.");
    }
    if (!ours(event) || !files.length) return;
    open(files[0]);
    if (files.length > 1) toast("Drew the first photo; for all of them, open Many photos at once.");
  });
  document.addEventListener("paste", ({ clipboardData: { files } }) => {
    if (files.length) open(files[0]);
  });
}
