// The control points, moved by mouse, touch or arrow keys. Places are (x, y) from -1 to 1.

import { config } from "./config.js";
import { make } from "./dom.js";
import { adjust, endGesture, state } from "./state.js";

const REACH_PX = 30;
/** A point that lies beyond the picture is shown at its edge, where it can still be taken. */
const EDGE = 0.97;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (value, limit) => Math.min(limit, Math.max(-limit, value));
const onPicture = (place) => place.map((value) => clamp(value, EDGE));

/** Returns a function that lays the points out as a reply's `shape` says. */
export function handles(layer) {
  let shape;
  let held = null;

  function place(index, at) {
    const [dot, [x, y]] = [layer.children[index], onPicture(at)];
    Object.assign(dot.style, { left: `${50 + 50 * x}%`, top: `${50 + 50 * y}%` });
    dot.classList.toggle("moved", state.settings.edits.some(([point]) => point === index));
  }

  function edit(index, move) {
    const others = state.settings.edits.filter(([point]) => point !== index);
    const rounded = move.map((value) => Number(clamp(value, config.maxEdit).toFixed(4)));
    adjust({ edits: [...others, [index, ...rounded]] }, { gesture: "edits", typed: true });
  }

  function pointer(event) {
    const { left, top, width, height } = layer.getBoundingClientRect();
    return [((event.clientX - left) / width) * 2 - 1, ((event.clientY - top) / height) * 2 - 1];
  }

  // The nearest point is taken, as a fingertip covers several.
  layer.addEventListener("pointerdown", (event) => {
    const [x, y] = pointer(event);
    const gaps = shape.handles.map(onPicture).map(([hx, hy]) => Math.hypot(hx - x, hy - y));
    const index = gaps.indexOf(Math.min(...gaps));
    if (held || event.button || (gaps[index] * layer.clientWidth) / 2 > REACH_PX) return;
    const [hx, hy] = onPicture(shape.handles[index]);
    held = { index, id: event.pointerId, grip: [hx - x, hy - y] };
    layer.setPointerCapture(event.pointerId);
    layer.children[index].focus({ preventScroll: true });
    event.preventDefault();
  });

  layer.addEventListener("pointermove", (event) => {
    if (held?.id !== event.pointerId) return;
    const to = pointer(event).map((value, axis) => clamp(value + held.grip[axis], EDGE));
    edit(held.index, to.map((value, axis) => shape.to_centre[held.index][axis] + value / shape.zoom));
    place(held.index, to);
  });

  layer.addEventListener("lostpointercapture", (event) => {
    if (held?.id !== event.pointerId) return;
    place(held.index, shape.handles[held.index]);
    held = null;
  });

  layer.addEventListener("keydown", (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    const index = [...layer.children].indexOf(event.target);
    const [, ...move] = state.settings.edits.find(([point]) => point === index) ?? [index, 0, 0];
    if (!event.repeat) endGesture();
    const step = event.shiftKey ? 0.08 : 0.02;
    edit(index, move.map((value, axis) => value + step * KEYS[event.key][axis]));
  });

  return (given) => {
    shape = given;
    shape.handles.forEach((at, index) => {
      if (!layer.children[index]) layer.append(make("button", { ariaLabel: `Point ${index}` }));
      if (index !== held?.index) place(index, at);
    });
  };
}
