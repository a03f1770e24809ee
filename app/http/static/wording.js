// The service's codes in a reader's words. Its own messages are written for programmers.

const FAILURES = {
  needs_key: "This service needs a key. Whoever runs it can give you one.",
  wrong_key: "That key was not accepted. Check it and try again.",
  unreachable: "The service cannot be reached. Check that it is running and that you are online.",
  unavailable: "The service is not available just now. What you typed is kept.",
  timed_out: "The service took too long to answer. What you typed is kept.",
  too_slow: "The connection was too slow to send the text. What you typed is kept.",
  overloaded: "The service is busy. Wait a moment and try again.",
  too_large: "This text is too long for the service. Try a part of it.",
  no_encoder: "This service cannot read texts. You can still look senses up under Explore.",
  not_installed: "The service lacks the files for this. Try another language, or ask whoever runs it.",
  invalid_request: "The service could not use this. Check what you typed and the options.",
  no_word: "Type a word first.",
};
const OTHER_FAILURE = "The service did not give a proper answer. What you typed is kept.";

const REASONS = {
  not_in_inventory: "The dictionary does not have this word.",
  wrong_pos: "The dictionary has this word, but not as the part of speech that it is here.",
  name: "This reads as a name, so it has no dictionary sense.",
  function_word: "This word does a grammatical job here, so it has no dictionary sense.",
  low_confidence: "The text does not make clear which sense is meant.",
  no_sense_fits: "No sense fits: the word seems to mean something here that the dictionary lacks.",
};

const WARNINGS = {
  not_english: "This does not look like English, but it was read as English, so the senses may be wrong.",
  context_only: "This verdict rests on how alike the two contexts are, and not on the dictionary's senses.",
  wrong_language: "This does not look like the chosen language, so the senses may be wrong.",
  other_language: "Other languages are read less accurately than English, and their senses are defined in English.",
  no_translations: "This dictionary has no translations.",
  no_lemmatiser: "In this language, words are found only in their dictionary form.",
};

export const RELATIONS = {
  hypernym: "Broader", hyponym: "Narrower", antonym: "Opposite", part: "Has", whole: "Part of",
  derivation: "Same family", similar: "Similar", entailment: "Involves", cause: "Causes",
  attribute: "Attribute", domain: "Field", domain_term: "Its terms",
};

export const PARTS_OF_SPEECH = { noun: "noun", verb: "verb", adj: "adjective", adv: "adverb" };

export const failureText = (code) => FAILURES[code] ?? OTHER_FAILURE;
export const reasonText = (code) => REASONS[code] ?? "No sense was found for this word.";
export const warningText = ({ code, message }) => WARNINGS[code] ?? message;
export const spaced = (lemma) => lemma.replaceAll("_", " ");

/** Rounding must not make a guess look certain. */
export function percent(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`;
}

const languageNames = new Intl.DisplayNames("en", { type: "language" });

export function languageName(code) {
  try {
    return languageNames.of(code);
  } catch {
    return code; // An address may hold anything.
  }
}
