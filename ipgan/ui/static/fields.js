// Plain form fields that each show one value of the document.

import { make } from "./dom.js";
import { watch } from "./state.js";

/** `read` gives the text that `input` should show, and `write` is given what was entered. */
export function field(input, read, write) {
  let shown;
  input.addEventListener("input", () => write(input.value));
  watch(() => {
    // Only a change is written back, as a number half typed reads as nothing.
    if (shown !== read() && input.value !== read()) input.value = read();
    shown = read();
  });
}

export function options(select, values, label) {
  select.append(...values.map((value) => make("option", { value }, label(value))));
  return select;
}
