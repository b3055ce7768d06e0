// The body under the head, with its build and clothes.

import { config } from "./config.js";
import { actions, title, toast } from "./dom.js";
import { field, options } from "./fields.js";
import { choice } from "./pickers.js";
import { adjust, state, watch } from "./state.js";
import { tiles } from "./tiles.js";

/** What must change with `body`, as the photo's own shoulders would show behind a whole figure. */
function roomFor(body) {
  if (body === config.defaults.body) return {};
  const { strength, backdrop } = state.settings;
  return {
    ...(strength < 1 && { strength: 1 }),
    ...(backdrop === "original" && { backdrop: config.defaults.backdrop }),
  };
}

function tile(body) {
  // Drawn at the default shape, so that moving a slider does not repaint them all.
  const { style, clothes, build } = state.settings;
  return {
    ...choice(title(body), { body }, { ...config.defaults, style, clothes, build }),
    click() {
      const room = roomFor(body);
      adjust({ body, ...room });
      if (Object.keys(room).length) toast("A whole body needs full paint and a drawn backdrop, so it has them.");
    },
  };
}

export function bodies(element) {
  const builds = options(element.querySelector("select"), config.builds, title);
  const [colour, own] = element.querySelectorAll("input, [data-do=own]");
  const isOwn = () => state.settings.clothes === config.defaults.clothes;
  field(builds, () => state.settings.build, (build) => adjust({ build }));
  field(
    colour,
    () => (isOwn() ? colour.defaultValue : state.settings.clothes),
    (clothes) => adjust({ clothes }, { gesture: "clothes", typed: true }),
  );
  actions(element, { own: () => adjust({ clothes: config.defaults.clothes }) });
  watch(() => (own.disabled = isOwn()));
  tiles(element.querySelector(".tiles"), () => config.bodies.map(tile));
}
