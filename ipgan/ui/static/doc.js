// A visit's document: all that the visitor has chosen, as plain data that is never changed in place.
//
//   look      The settings that all faces share. A reference style is {picture: id}.
//   people    Each face that has been in view, as {photo: id, face, shape}; the first is in view.
//   output    The choices under Export.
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
const isSame = (a, b) => a.photo === b.photo && a.face === b.face;
const inView = (doc, person) => ({
  ...doc,
  people: [person, ...doc.people.filter((other) => !isSame(other, person))],
});

export const blank = () => ({
  look: lookOf(config.defaults),
  people: [
    { photo: config.examples[0].id, face: config.examples[0].subject, shape: shapeOf(config.defaults) },
  ],
  output: config.export,
});

export const settingsOf = (doc) => ({ ...config.defaults, ...doc.look, ...doc.people[0].shape });

/** A face that has not been in view takes the shape of the one that is, but not its dragged points. */
export const personOf = (doc, photo, face) =>
  doc.people.find((person) => isSame(person, { photo, face })) ?? {
    photo,
    face,
    shape: { ...doc.people[0].shape, edits: [] },
  };

/** With new settings for the face in view, or for `everyone` in its photo. */
export function adjusted(doc, changes, everyone = false) {
  const reached = (person, index) => !index || (everyone && person.photo === doc.people[0].photo);
  const people = doc.people.map((person, index) =>
    reached(person, index) ? { ...person, shape: { ...person.shape, ...shapeOf(changes) } } : person,
  );
  return { ...doc, look: { ...doc.look, ...lookOf(changes) }, people };
}

export const withFace = (doc, face) => inView(doc, personOf(doc, doc.people[0].photo, face));

/** With `photo` in view, as it was left if it has been before, and else on its `subject`. */
export function withPhoto({ unplaced, ...doc }, photo, subject) {
  const face = unplaced?.face ?? doc.people.find((person) => person.photo === photo)?.face ?? subject;
  const shown = inView(doc, personOf(doc, photo, face));
  return unplaced ? adjusted(shown, { edits: unplaced.edits }) : shown;
}

/** The entries of a settings file, as `Document.from_entries` takes them. */
export function toEntries(doc) {
  const [{ photo, face }, ...others] = doc.people;
  const flat = others.map(({ shape, ...who }) => ({ ...who, ...shape }));
  return { ...settingsOf(doc), photo, face, others: flat, export: doc.output };
}

/**
 * With a settings file's `entries`. Their face comes into view if its photo is `atHand`. Otherwise
 * the face in view takes their shape, and the rest waits for that photo to be chosen.
 */
export function withEntries({ unplaced: _, ...doc }, entries, atHand) {
  const saved = [entries, ...(entries.others ?? [])]
    .filter(({ photo }) => photo)
    .map((each) => ({ photo: each.photo, face: each.face, shape: shapeOf(each) }));
  const kept = doc.people.filter((person) => !saved.some((other) => isSame(other, person)));
  // A page is part of the picture, so only the file's own holds.
  const choices = only(doc.output, (name) => name in config.export);
  const loaded = {
    look: lookOf(entries),
    people: [...saved, ...kept],
    output: { ...choices, ...entries.export },
  };
  if (atHand) return loaded;
  const [shown] = doc.people;
  return inView(loaded, { ...shown, shape: { ...shapeOf(entries), edits: shown.shape.edits } });
}
