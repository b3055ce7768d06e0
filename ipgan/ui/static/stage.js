// The main picture. One request is out at a time, and the last one is for the latest state.

import { addChore, attempt, hold } from "./chores.js";
import { config } from "./config.js";
import { pause } from "./dom.js";
import { handles } from "./handles.js";
import { call, RETRY_MS } from "./link.js";
import { previewedPaper } from "./output.js";
import { groupOrder, order, photoOrder, state, subject, update, watch } from "./state.js";

export function stage(element) {
  const root = element.querySelector(".stage");
  const [picture, before, wipe, problem] = [".picture", ".before", ".wipe", ".problem"].map(
    (selector) => root.querySelector(selector),
  );
  const showHandles = handles(root.querySelector(".handles"));
  picture.addEventListener("load", () =>
    picture.classList.toggle("oblong", picture.naturalWidth !== picture.naturalHeight),
  );
  wipe.addEventListener("input", () => root.style.setProperty("--wipe", `${wipe.value}%`));

  function wanted(size = config.defaults.size) {
    const ask = state.inGroup ? groupOrder : state.view === "scene" ? photoOrder : order;
    return { ...ask({ size, export: previewedPaper() }), view: state.view };
  }
  const whose = () => (state.inGroup ? "group" : subject(wanted()));
  const key = () => JSON.stringify(wanted());
  let drawn, sharpened, sitter;
  let loop = null;

  async function show(reply, view, stillWanted) {
    // Decoding first lets the new picture replace the old within one frame.
    const sources = [reply.image, reply.before].filter(Boolean);
    await Promise.all(sources.map((src) => Object.assign(new Image(), { src }).decode()));
    if (!stillWanted()) return;
    picture.src = reply.image;
    if (reply.before) before.src = reply.before;
    if (reply.shape) showHandles(reply.shape);
    Object.assign(root.dataset, { view, state: "drawn" });
    problem.textContent = "";
    const { warnings = [] } = reply;
    if (String(warnings) !== String(state.warnings)) update({ warnings });
  }

  async function catchUp() {
    const mine = (loop = {});
    root.ariaBusy = "true";
    hold(true);
    while (loop === mine && drawn !== key()) {
      const [request, asked] = [wanted(), key()];
      try {
        await show(await call("picture", request), request.view, () => loop === mine);
      } catch (failure) {
        if (loop !== mine) return;
        root.dataset.state = "failed";
        problem.textContent = failure.message;
        drawn = null;
        if (failure.passing) {
          await pause(RETRY_MS);
          continue;
        }
      }
      if (loop === mine) [drawn, sharpened] = [asked, null];
    }
    if (loop !== mine) return;
    loop = null;
    root.ariaBusy = "false";
    hold(false);
  }

  watch(() => {
    root.querySelector(".opening").hidden = !state.opening;
    if (sitter !== whose()) {
      // Another face: hide the old one, and stop waiting for its replies.
      sitter = whose();
      root.dataset.state = "new";
      problem.textContent = "";
      drawn = loop = null;
    }
    if (!loop && drawn !== key()) catchUp();
  });

  // At rest, a dense screen gets the same picture with more pixels.
  addChore(1, () => {
    const pixels = picture.clientWidth * devicePixelRatio;
    const size = Math.min(config.maxPreview, 64 * Math.ceil(pixels / 64));
    if (root.dataset.state !== "drawn" || sharpened === drawn) return;
    if (pixels < 1.25 * config.defaults.size) return;
    const [request, asked] = [wanted(size), drawn];
    const current = () => !loop && drawn === asked;
    return () =>
      attempt(
        async () => show(await call("picture", request), request.view, current),
        () => (sharpened = asked),
      );
  });
}
