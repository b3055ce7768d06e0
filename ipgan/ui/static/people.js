// The card of the Group view: who is in it, in what order, and whom the controls change.

import { addChore, attempt, wake } from "./chores.js";
import { personOf, placeOf, withGroup } from "./doc.js";
import { actions, filePicker, make } from "./dom.js";
import { isAtHand, isExample } from "./files.js";
import { addPerson, findPeople, missingPhotos } from "./grouping.js";
import { openGroupPhotos } from "./opening.js";
import { commit, facesOf, state, watch } from "./state.js";

const nameOf = ({ photo, face }) => personOf(state.doc, photo, face).shape.name.trim();
const pickedPlace = () => placeOf(state.doc, state.person);

/** The group's photos, and the others that the visitor has brought. */
function photos() {
  const brought = state.doc.people.filter(({ photo }) => !isExample(photo));
  const all = [...state.doc.group, ...brought].map(({ photo }) => photo);
  return [...new Set(all)].filter(isAtHand).sort();
}

/** Shows `list`, of {person, caption, label, pressed, click}. Buttons are reused, to keep the focus. */
function showFaces(element, list) {
  while (element.children.length > list.length) element.lastChild.remove();
  list.forEach(({ person, caption, label, pressed, click }, index) => {
    const button = element.children[index] ?? element.appendChild(faceButton());
    const [image, src] = [button.querySelector("img"), facesOf(person.photo)?.[person.face]];
    if (src && image.src !== src) image.src = src;
    image.hidden = !src;
    button.lastChild.textContent = caption;
    Object.assign(button, { ariaLabel: label, ariaPressed: pressed, onclick: click });
  });
}

function faceButton() {
  const face = make("span", { className: "face" }, make("img", { alt: "" }));
  return make("button", { className: "tile" }, face, make("span"));
}

function move(step) {
  const [{ group }, place] = [state.doc, pickedPlace()];
  commit(withGroup(state.doc, group.toSpliced(place, 1).toSpliced(place + step, 0, group[place])));
}

export function people(element) {
  const part = (selector) => element.querySelector(selector);
  actions(element, {
    add: filePicker(part("input[type=file]"), openGroupPhotos),
    earlier: () => move(-1),
    later: () => move(1),
    remove() {
      const rest = state.doc.group.toSpliced(pickedPlace(), 1);
      commit(withGroup(state.doc, rest, rest[pickedPlace()] ?? rest.at(-1)));
    },
  });

  const searched = new Set();
  addChore(0, () => {
    const photo = state.inGroup && photos().find((id) => !facesOf(id) && !searched.has(id));
    return photo && (() => attempt(() => findPeople(photo), () => searched.add(photo)));
  });

  watch(() => {
    part("section").hidden = !state.inGroup;
    if (!state.inGroup) return;
    const [{ group }, picked] = [state.doc, pickedPlace()];
    part("h2").textContent = `A group of ${group.length}`;
    const members = group.map((person, place) => ({
      person,
      caption: nameOf(person) || place + 1,
      label: `Member ${place + 1} ${nameOf(person)}`.trim(),
      pressed: String(place === picked),
      click: () => commit(withGroup(state.doc, state.doc.group, person)),
    }));
    showFaces(part(".members"), members);
    const spare = photos()
      .flatMap((photo) => (facesOf(photo) ?? []).map((_, face) => ({ photo, face })))
      .filter((person) => placeOf(state.doc, person) < 0)
      .map((person, index) => ({
        person,
        caption: "+ Add",
        label: `Add face ${index + 1}`,
        pressed: null,
        click: () => addPerson(person),
      }));
    showFaces(part(".spare .tiles"), spare);
    part(".spare").hidden = !spare.length;
    part("[data-do=earlier]").disabled = picked === 0;
    part("[data-do=later]").disabled = picked === group.length - 1;
    part("[data-do=remove]").disabled = group.length === 1;
    const whose = nameOf(state.person) || `person ${picked + 1}`;
    part(".picked").textContent = `The sliders, body, name, bubble and Reshape are for ${whose}.`;
    part(".mistake").textContent = missingPhotos();
    wake();
  });
}
