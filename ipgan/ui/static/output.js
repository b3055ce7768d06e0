// What a download holds. Every one follows the choices under Export.

import { config } from "./config.js";
import { state } from "./state.js";

/** The choices under Export, for `layout`. One that lacks the chosen format takes its first. */
export function chosenOutput(layout = state.doc.output.layout) {
  const { format, dpi } = state.doc.output;
  const { formats } = config.layouts[layout];
  return { layout, format: formats.includes(format) ? format : formats[0], dpi, ...paperFor(layout) };
}

/** The page's choices, if there is a page and `layout` takes one. */
export function paperFor(layout) {
  const { page, orientation, margin } = state.doc.output;
  if (!page || !config.layouts[layout].paged) return {};
  return { page, ...(orientation && { orientation }), ...(typeof margin === "number" && { margin }) };
}

/** The Result and Group views show the page that they would download. */
export const previewedPaper = () => (state.view === "portrait" ? paperFor(state.doc.output.layout) : {});

export function pageName(page) {
  const names = { square: "8 × 8 in", letter: "US Letter", [config.avatar]: "Round avatar" };
  return names[page] ?? page.replace(/^(\d+)x(\d+)$/, "$1 × $2 in").replace(/^a/, "A");
}

/** For the button under the picture: a view that shows another layout downloads that one. */
export const viewedOutput = () =>
  chosenOutput(["portrait", "reshape"].includes(state.view) ? undefined : state.view);

export const formatName = (format) => config.formats[format] ?? format.toUpperCase();
export const takesSize = (layout) => config.layouts[layout].sized;
export const takesDpi = (layout) => config.layouts[layout].formats.includes("png");

export function describe({ layout, dpi, page }) {
  const pixels = takesSize(layout) ? `${state.settings.size} px` : "its own size";
  const size = page ? pageName(page) : pixels;
  const parts = [config.layouts[layout].label, size, takesDpi(layout) && dpi && `${dpi} dpi`];
  return `${parts.filter(Boolean).join(", ")}.`;
}
