// Who is in the group: starting one, and adding people to it.

import { config } from "./config.js";
import { placeOf, withGroup, withOutput } from "./doc.js";
import { count, toast } from "./dom.js";
import { isAtHand, isExample, source } from "./files.js";
import { call } from "./link.js";
import { photoOpened } from "./opening.js";
import { commit, foundFaces, state, update } from "./state.js";

const tooMany = () => `A group holds up to ${config.maxPeople} people`;
const isFull = () => state.doc.group.length >= config.maxPeople;

/** Everyone in `photo`, from left to right. */
export async function findPeople(photo) {
  const { faces, order } = await call("faces", { photo: source(photo) });
  foundFaces(photo, faces);
  return order.map((face) => ({ photo, face }));
}

/** The largest faces of a photo's `people` that fit beside `members`. */
function fitting(members, people, say = toast) {
  const taken = people.filter(({ face }) => face < config.maxPeople - members.length);
  const left = people.length - taken.length;
  if (left) say(`${tooMany()}, so ${count(left, "face")} stayed out; remove someone to make room.`);
  return taken;
}

/** Runs `task` behind the picture's "Opening", and says why if it fails. */
async function opening(task) {
  update({ opening: true });
  await task().catch((problem) => toast(problem.message));
  update({ opening: false });
}

/** Shows the group. It starts as everyone in the photo in view, and again if it was only a trial. */
export async function openGroup() {
  const { group } = state.doc;
  const isTrial = group.every(({ photo }) => isExample(photo)) && !isExample(state.person.photo);
  state.view = "portrait";
  if (group.length && !isTrial) return commit(withGroup(state.doc, group));
  // Until its people are found, an empty group stands for everyone in the photo.
  const step = { gesture: "group" };
  commit(withOutput({ ...state.doc, group: [] }, { layout: "group" }), step);
  await photoOpened();
  await opening(async () => {
    const { photo } = state.person;
    const people = await findPeople(photo);
    const { group, output } = state.doc;
    const stillWanted = output.layout === "group" && !group.length && photo === state.person.photo;
    if (stillWanted) commit(withGroup(state.doc, fitting([], people)), step);
  });
}

/** A sentence that asks for the group's photos that this visit has not been given, or nothing. */
export function missingPhotos() {
  const missing = new Set(state.doc.group.map(({ photo }) => photo).filter((id) => !isAtHand(id)));
  return missing.size ? `Add the ${count(missing.size, "photo")} that the group still needs.` : "";
}

/** Each of `finders` resolves to a photo's {id}. One that is in the group already is only restored. */
export function addToGroup(finders) {
  return opening(async () => {
    toast("");
    if (finders.length > config.maxPeople) return toast(`${tooMany()}; choose fewer photos.`);
    // Said together at the end, or a later photo would outlast or replace an earlier one's message.
    const messages = [];
    for (const [index, find] of finders.entries()) {
      const say = (text) => messages.push(finders.length > 1 ? `Photo ${index + 1}: ${text}` : text);
      await addPhoto(find, say).catch((problem) => say(problem.message));
    }
    toast(messages.join(" "));
  });
}

async function addPhoto(find, say) {
  const { id } = await find();
  const people = await findPeople(id);
  const { group } = state.doc;
  if (people.some((person) => placeOf(state.doc, person) >= 0)) return say("That photo is in the group.");
  const added = fitting(group, people, say);
  if (added.length) commit(withGroup(state.doc, [...group, ...added], added[0]));
}

export function addPerson(person) {
  if (isFull()) return toast(`${tooMany()}; remove someone to make room.`);
  commit(withGroup(state.doc, [...state.doc.group, person], person));
}
