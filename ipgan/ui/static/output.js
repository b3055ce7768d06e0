// What a download holds. Every one follows the choices under Export.

import { config } from "./config.js";
import { state } from "./state.js";

/** The choices under Export, for `layout`. One that lacks the chosen format takes its first. */
export function chosenOutput(layout = state.doc.output.layout) {
  const { layout: _, format, dpi, ...paper } = state.doc.output;
  const { formats, paged } = config.layouts[layout];
  return { layout, format: formats.includes(format) ? format : formats[0], dpi, ...(paged && paper) };
}

/** For the button under the picture: a view that shows another layout downloads that one. */
export const viewedOutput = () =>
  chosenOutput(["portrait", "reshape"].includes(state.view) ? undefined : state.view);

export const formatName = (format) => config.formats[format] ?? format.toUpperCase();
export const takesSize = (layout) => config.layouts[layout].sized;
export const takesDpi = (layout) => config.layouts[layout].formats.includes("png");

export function describe({ layout, dpi, page }) {
  const size = page ?? (takesSize(layout) ? `${state.settings.size} px` : "its own size");
  const parts = [config.layouts[layout].label, size, takesDpi(layout) && dpi && `${dpi} dpi`];
  return `${parts.filter(Boolean).join(", ")}.`;
}
