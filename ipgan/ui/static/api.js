// The API's page: what the running app says of its own endpoints (api_docs.py).

import { actions, make, working } from "./dom.js";
import { fetched } from "./link.js";

function parameterRow({ parameter_name, parameter_has_default, parameter_default, python_type }) {
  const given = parameter_default === null ? "None" : JSON.stringify(parameter_default);
  const cells = [
    make("code", {}, parameter_name),
    parameter_has_default ? make("code", {}, given) : "required",
    python_type.description,
  ];
  return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
}

function section([name, { description, parameters, code_snippets }], index) {
  const head = make("tr", {}, ...["Parameter", "Default", "Meaning"].map((t) => make("th", {}, t)));
  return make(
    "details",
    { open: index === 0 },
    make("summary", {}, make("code", {}, name), ` ${description.replaceAll("`", "")}`),
    make("table", {}, head, ...parameters.map(parameterRow)),
    make("pre", { tabIndex: 0 }, code_snippets.python),
  );
}

export function api(element) {
  const dialog = element.querySelector("dialog");
  const open = (button) =>
    working(button, async () => {
      const info = await fetched(new URL("gradio_api/info", document.baseURI));
      const endpoints = Object.entries(JSON.parse(await info.text()).named_endpoints);
      element.querySelector(".endpoints").replaceChildren(...endpoints.map(section));
      dialog.showModal();
    });
  actions(element, { open, close: () => dialog.close() });
  if (new URLSearchParams(location.search).get("view") === "api") {
    open(element.querySelector("[data-do=open]"));
  }
}
