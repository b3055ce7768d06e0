// Small helpers for the page's parts.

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

/** Returns a function that opens the file dialog of the input inside `element`. */
export function filePicker(element, chosen) {
  const input = element.querySelector("input[type=file]");
  input.addEventListener("change", () => {
    if (input.files.length) chosen(input.files[0]);
    input.value = "";
  });
  return () => input.click();
}

export function toast(message) {
  const element = document.querySelector("#header .toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 7000);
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
