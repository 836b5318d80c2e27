// One sentence's spans as they are corrected. Positions are word numbers, both ends included.

export class Editing {
  constructor(draft, types) {
    this.draft = draft;
    this.letters = Array.from(draft.record.text);
    const inWords = ({ start, end, label }) => ({
      first: draft.words.findIndex((word) => word[1] > start),
      last: draft.words.findLastIndex((word) => word[0] < end),
      type: types.find(({ name }) => name === label)?.id,
    });
    const known = (spans) => spans.map(inWords).filter(({ type }) => type);
    this.spans = known(draft.record.spans);
    this.candidates = known(draft.candidates);
    this.columns = new Map(types.map(({ id, name }) => [id, draft.types.indexOf(name)]));
    this.chosen = this.spans[0] ?? { first: 0, last: 0 };
  }

  text({ first, last }) {
    return this.letters.slice(this.draft.words[first][0], this.draft.words[last][1]).join("");
  }

  spanAt(word) {
    return this.spans.find(({ first, last }) => first <= word && word <= last);
  }

  /** The types, likeliest first for the chosen words. */
  ranked(types) {
    const rows = this.draft.leanings.slice(this.chosen.first, this.chosen.last + 1);
    const total = ({ id }) => rows.reduce((sum, row) => sum + (row[this.columns.get(id)] ?? -99), 0);
    return types.toSorted((one, other) => total(other) - total(one));
  }

  get otherCandidates() {
    const isTaken = (one) => this.spans.some((s) => s.first === one.first && s.last === one.last);
    return this.candidates.filter((one) => !isTaken(one));
  }

  chooseWord(word) {
    word = this.#within(word);
    this.chosen = this.spanAt(word) ?? { first: word, last: word };
  }

  step(way) {
    this.chooseWord(way > 0 ? this.chosen.last + 1 : this.chosen.first - 1);
  }

  stepToSpan(way) {
    const spans = way > 0 ? this.spans : this.spans.toReversed();
    this.chosen = spans.find(({ first }) => (first - this.chosen.first) * way > 0) ?? spans[0] ?? this.chosen;
  }

  /** Stretches the chosen words, and their span if they have one. */
  stretch(from, to) {
    const [first, last] = [from, to].map((word) => this.#within(word)).sort((a, b) => a - b);
    const { type } = this.chosen;
    if (type) this.remove();
    this.chosen = { first, last };
    if (type) this.put({ first, last, type });
  }

  /** Spans cannot overlap, so those in the way go. */
  put(span) {
    const others = this.spans.filter(({ first, last }) => last < span.first || first > span.last);
    this.spans = [...others, span].sort((one, other) => one.first - other.first);
    this.chosen = span;
  }

  remove() {
    const { first, last } = this.chosen;
    this.spans = this.spans.filter((span) => span !== this.chosen);
    this.chosen = { first, last };
  }

  /** The record to save, with no spans for a skip. Labels are the types' numbers. */
  record(isSkipped) {
    const { spans, ner_tags, ...record } = this.draft.record;
    const { words } = this.draft;
    const inLetters = ({ first, last, type }) => [words[first][0], words[last][1], String(type)];
    return isSkipped ? record : { ...record, spans: this.spans.map(inLetters) };
  }

  #within(word) {
    return Math.min(Math.max(word, 0), this.draft.words.length - 1);
  }
}
