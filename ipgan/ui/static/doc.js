// A visit's document: all that the visitor has chosen, as plain data that is never changed in place.
//
//   look      The settings that all faces share. A reference style is {picture: id}, and
//             a font is {file: id}.
//   people    Each face that has been in view, as {photo: id, face, shape}; the first is in view.
//   group     The people of the group picture in order, as {photo, face}. Each is in `people`.
//   output    The choices under Export. While its layout is the group, a member is in view.
//   unplaced  {face, edits} from a settings file that names no photo, for the next one chosen.
//             A face of null is that photo's subject.
//
// An id is a file's fingerprint (files.js). `shape` holds the settings named in `config.shape`.

import { config } from "./config.js";

const only = (settings, wanted) =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => wanted(name)));
const shapeOf = (settings) => only(settings, (name) => config.shape.includes(name));
const lookOf = (settings) =>
  only(settings, (name) => name in config.defaults && !config.shape.includes(name));
export const isSame = (a, b) => a.photo === b.photo && a.face === b.face;
const who = ({ photo, face }) => ({ photo, face });
const flat = ({ shape, ...person }) => ({ ...person, ...shape });

export const placeOf = (doc, person) => doc.group.findIndex((member) => isSame(member, person));
export const withOutput = (doc, changes) => ({ ...doc, output: { ...doc.output, ...changes } });
/** The defaults of the settings that suit one face only, such as its name. */
export const impersonal = () => only(config.defaults, (name) => config.unique.includes(name));

function inView(doc, person) {
  const people = [person, ...doc.people.filter((other) => !isSame(other, person))];
  const leaves = doc.output.layout === "group" && doc.group.length && placeOf(doc, person) < 0;
  return withOutput({ ...doc, people }, leaves ? { layout: "portrait" } : {});
}

export const blank = () => ({
  look: lookOf(config.defaults),
  people: [
    { photo: config.examples[0].id, face: config.examples[0].subject, shape: shapeOf(config.defaults) },
  ],
  group: [],
  output: config.export,
});

export const settingsOf = (doc) => ({ ...config.defaults, ...doc.look, ...doc.people[0].shape });

/** A face that has not been in view takes the shape of the one that is, but not its points or words. */
export const personOf = (doc, photo, face) =>
  doc.people.find((person) => isSame(person, { photo, face })) ?? {
    photo,
    face,
    shape: { ...doc.people[0].shape, ...impersonal() },
  };

/** With new settings for the face in view, or for `everyone` in its photo. */
export function adjusted(doc, changes, everyone = false) {
  const own = shapeOf(changes);
  const common = everyone ? only(own, (name) => !config.unique.includes(name)) : {};
  const people = doc.people.map((person, index) =>
    person.photo === doc.people[0].photo
      ? { ...person, shape: { ...person.shape, ...(index ? common : own) } }
      : person,
  );
  return { ...doc, look: { ...doc.look, ...lookOf(changes) }, people };
}

export const withPerson = (doc, { photo, face }) => inView(doc, personOf(doc, photo, face));
export const withFace = (doc, face) => withPerson(doc, { photo: doc.people[0].photo, face });

/** With `members` as the group and the picture, and `picked` in view if it is one of them. */
export function withGroup(doc, members, picked = doc.people[0]) {
  const added = members
    .map(({ photo, face }) => personOf(doc, photo, face))
    .filter((person) => !doc.people.includes(person));
  const grown = { ...doc, people: [...doc.people, ...added], group: members.map(who) };
  const shown = placeOf(grown, picked) < 0 ? members[0] : picked;
  return withPerson(withOutput(grown, { layout: "group" }), shown);
}

/** With `photo` in view, as it was left if it has been before, and else on its `subject`. */
export function withPhoto({ unplaced, ...doc }, photo, subject) {
  const face = unplaced?.face ?? doc.people.find((person) => person.photo === photo)?.face ?? subject;
  const shown = inView(doc, personOf(doc, photo, face));
  return unplaced ? adjusted(shown, { edits: unplaced.edits }) : shown;
}

/** The entries of a settings file, as `Document.from_entries` takes them. */
export function toEntries(doc) {
  const [{ photo, face }, ...others] = doc.people;
  const group = doc.group.map((member) => flat(personOf(doc, member.photo, member.face)));
  return { ...settingsOf(doc), photo, face, others: others.map(flat), group, export: doc.output };
}

/**
 * With a settings file's `entries`. Their face comes into view if its photo is `atHand`. Otherwise
 * the face in view takes their shape, and the rest waits for that photo to be chosen.
 */
export function withEntries({ unplaced: _, ...doc }, entries, atHand) {
  const once = (person, index, all) => index === all.findIndex((other) => isSame(other, person));
  const saved = [entries, ...(entries.group ?? []), ...(entries.others ?? [])]
    .filter(({ photo }) => photo)
    .filter(once)
    .map((each) => ({ photo: each.photo, face: each.face, shape: shapeOf(each) }));
  const kept = doc.people.filter((person) => !saved.some((other) => isSame(other, person)));
  // A page is part of the picture, so only the file's own holds.
  const choices = only(doc.output, (name) => name in config.export);
  const loaded = {
    look: lookOf(entries),
    people: [...saved, ...kept],
    group: entries.group?.filter(once).map(who) ?? doc.group,
    output: { ...choices, ...entries.export },
  };
  if (atHand) return inView(loaded, loaded.people[0]);
  const [shown] = doc.people;
  return inView(loaded, { ...shown, shape: { ...shapeOf(entries), edits: shown.shape.edits } });
}
