// The page under Export: its size, orientation and margin.

import { config } from "./config.js";
import { title, toast } from "./dom.js";
import { field, options } from "./fields.js";
import { pageName } from "./output.js";
import { chooseOutput, state, watch } from "./state.js";

export function paper(element) {
  const [pages, ways, margin] = element.querySelectorAll("select, input");
  const { low, high, step } = config.margin;
  options(pages, ["", ...config.pages], (page) => (page ? pageName(page) : "None"));
  options(ways, config.orientations, title);
  Object.assign(margin, { min: low, max: high, step });

  const shown = (name, otherwise) => () => String(state.doc.output[name] ?? otherwise);
  field(pages, shown("page", ""), (page) => chooseOutput({ page: page || null }));
  field(ways, shown("orientation", config.orientations[0]), (orientation) => chooseOutput({ orientation }));
  field(margin, shown("margin", ""), (text) => {
    const within = Math.min(high, Math.max(low, Number(text)));
    if (within !== Number(text)) toast(`The margin goes from ${low} to ${high} mm.`);
    chooseOutput({ margin: text ? within : null }, { gesture: "margin", typed: true });
  });
  watch(() => {
    const { page } = state.doc.output;
    ways.disabled = margin.disabled = !page || page === config.avatar;
  });
}
