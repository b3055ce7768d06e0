// Small helpers for the page's parts.

const TOAST_MS = 9000;
let toastTimer;

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Gives each `[data-do=name]` button inside `element` its action. */
export function actions(element, handlers) {
  for (const button of element.querySelectorAll("[data-do]")) {
    const handler = handlers[button.dataset.do];
    if (handler) button.addEventListener("click", () => handler(button));
  }
}

/** Returns a function that opens the file dialog of `input`. `chosen` is given a list of files. */
export function filePicker(input, chosen) {
  input.addEventListener("change", () => {
    if (input.files.length) chosen([...input.files]);
    input.value = "";
  });
  return () => input.click();
}

/** Files as {path, file}, where the path starts at the folder that was chosen. */
export const named = (files) =>
  [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

export const isTextField = (element) => ["text", "textarea", "number"].includes(element.type);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Downloads a Blob, or what is at a URL. */
export function save(content, name) {
  const href = content instanceof Blob ? URL.createObjectURL(content) : content;
  make("a", { href, download: name }).click();
  if (content instanceof Blob) URL.revokeObjectURL(href);
}

/** Shows `message` for a while, with a button if given an `action` {label, click}. */
export function toast(message, action = null) {
  const element = document.querySelector("#header .toast");
  element.textContent = message;
  if (action) element.append(make("button", { onclick: action.click }, action.label));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), TOAST_MS);
}

/** Shows that `button` is at work while `task` runs, and says why if it fails. */
export async function working(button, task) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  try {
    await task();
  } catch (problem) {
    toast(problem.message);
  }
  button.ariaBusy = "false";
}
