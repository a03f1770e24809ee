// Compare: whether a word means the same in two sentences.
import { wordColumns } from "./csv.js";
import { element } from "./dom.js";
import { markedText, slicer, wordText } from "./marked-text.js";
import { occurrences } from "./occurrences.js";
import { warningList, wordSenses } from "./senses.js";
import { Failure, optionsOf, post } from "./service.js";
import { percent } from "./wording.js";

function verdict({ same_sense: same, first, second, warnings }) {
  // The warning that stands above the verdict says why no meaning is named.
  if (warnings.some(({ code }) => code === "context_only")) return [same ? "Used alike" : "Not used alike"];
  if (!same) return ["Different meanings"];
  const isShaded = first.sense.synset !== second.sense.synset;
  return ["The same meaning", isShaded && "The dictionary files these uses under two senses, which are shades of one meaning."];
}

function verdictCard(answer) {
  const [title, explanation] = verdict(answer);
  return element("div", { class: "card verdict" },
    element("h2", {}, title),
    element("p", { class: "score" },
      element("progress", { value: answer.probability, "aria-hidden": "true" }),
      `${percent(answer.probability)} likely to mean the same`),
    explanation && element("p", {}, explanation));
}

async function findSide(number, word, page) {
  const { fields } = page;
  const text = fields[`sentence${number}`];
  const [wordLang, lang] = [fields.lang, (number === 2 && fields.lang2) || fields.lang]
    .map((code) => (code === "en" ? "" : code));
  const { uses, matches, likeliest } = await occurrences(word, wordLang, text, lang, page);
  const use = uses.find(({ start }) => String(start) === fields[`at${number}`]) ?? likeliest;
  return { number, text, lang, uses, matches, use, isAbsent: !likeliest };
}

function comparison([first, second], fields) {
  const span = ({ use: { start, end } }) => ({ start, end });
  const oneLanguage = first.lang === second.lang;
  // A span holds one part of a split phrase, so only a lemma can name the whole.
  const phrase = oneLanguage && first.use.lemma === second.use.lemma
    && [first, second].some(({ use }) => use.spans.length > 1);
  return post("wic", {
    word: first.use.text, sentence1: first.text, sentence2: second.text,
    span1: span(first), span2: span(second),
    ...(phrase ? { lemma: first.use.lemma } : { word2: second.use.text }),
    ...optionsOf(fields), ...(!oneLanguage && { lang2: second.lang || "en" }),
  });
}

function hint({ uses, use, isAbsent }, word) {
  if (!uses.length) return "This sentence has no words to compare.";
  if (isAbsent && !use) return `“${word}” is not in this sentence. Tap the word that you mean.`;
  return uses.length > 1 && "Tap any other word to compare that one.";
}

function sideCard(side, answered, word, page) {
  const { number, text, lang, uses, matches, use } = side;
  const shown = uses.map((other) => (other === use && answered ? { ...other, sense: answered.sense } : other));
  const { node, marks, setChosen } = markedText(text, shown, {
    label: `Sentence ${number}`, lang, onChoose: (index) => page.go({ [`at${number}`]: uses[index].start }),
  });
  marks.forEach((mark, index) => {
    mark.id = `use-${number}-${uses[index].start}`;
    mark.classList.toggle("match", matches.includes(uses[index]));
  });
  setChosen(uses.indexOf(use));
  return element("div", { class: "card side" }, node,
    element("p", { class: use ? "hint" : "hint needed" }, hint(side, word)),
    answered && wordSenses(answered, page));
}

export async function compareView(page) {
  const word = page.fields.word.trim();
  if (!word) throw new Failure({ code: "no_word" });
  const sides = await Promise.all([1, 2].map((number) => findSide(number, word, page)));
  const columns = (answers) => element("div", { class: "columns" },
    sides.map((side, index) => sideCard(side, answers[index], word, page)));
  if (!sides.every(({ use }) => use)) return { node: columns([]) };

  const request = comparison(sides, page.fields);
  const answer = await page.ask(request);
  const answers = [answer.first, answer.second];
  const rows = sides.map(({ text, use }, index) => ({
    sentence: text,
    ...wordColumns({ ...answers[index], spans: use.spans }, wordText(use, slicer(text))),
    same_sense: answer.same_sense, probability: answer.probability,
  }));
  const node = element("div", {}, warningList(answer.warnings), verdictCard(answer), columns(answers));
  return { node, request, rows, summary: verdict(answer)[0] };
}
