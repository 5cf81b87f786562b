// A section's rows: naming, searching and sorting them. A row is its index in the columns.

const NO_SEGMENT = "(none)";

class Rows {
  constructor(columns, noun, products) {
    Object.assign(this, { columns, noun, products });
    this.values = new Map(columns.map((column) => [column.name, parsed(column, products)]));
    this.all = [...columns[0].values.keys()];
    const named = (style) => columns.filter((column) => column.style === style).map(({ name }) => name);
    this.sides = named("items");
    this.isRules = this.sides.length === 2;
    this.classes = named("class");
    this.by = named("segment");
    this.segments = this.all.map((row) => this.by.map((name) => this.get(name, row) ?? NO_SEGMENT).join(", "));
    this.tags = [this.segments, ...this.classes.map((name) => this.values.get(name))].map(dictionary);
  }

  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  get(column, row) {
    return this.values.get(column)?.[row] ?? null;
  }

  figure(column, row) {
    return figure(this.column(column).style, this.get(column, row));
  }

  names(side, row) {
    return this.get(side, row).map((product) => this.products.names[product]).join(", ");
  }

  title(row) {
    return this.sides.map((side) => this.names(side, row)).join(" ⇒ ");
  }

  /** The words of a search, each with the sides on which it may be. Around `=>` that is one. */
  words(search) {
    const parts = folded(search).split(/=>|->|⇒|→/);
    const isSided = this.isRules && parts.length === 2;
    return parts.flatMap((part, at) => (part.match(/\S+/g) ?? []).map((word) => ({ word, sides: isSided ? [this.sides[at]] : this.sides })));
  }

  /** For the segment and each class, which of its values have a word that starts so. */
  tagged(word) {
    return this.tags.map(({ texts }) => texts.map((text) => text.includes(` ${word}`)));
  }

  /** Those of `order` in which each word is in an item, or starts a word of a segment or class. */
  search(order, words) {
    for (const { word, sides } of words) {
      const holds = this.products.holding(word), lists = sides.map((side) => this.values.get(side));
      const tags = this.tagged(word).map((fits, at) => [fits, this.tags[at].numbers]).filter(([fits]) => fits.includes(true));
      const isHeld = (product) => holds[product];
      order = order.filter((row) => lists.some((list) => list[row].some(isHeld)) || tags.some(([fits, numbers]) => fits[numbers[row]]));
    }
    return order;
  }

  /** Missing values come last either way, and ties keep the result's order. */
  sorted({ name, style }, isDescending) {
    const values = this.values.get(name), sign = isDescending ? -1 : 1;
    if (style === "items") {
      const firsts = Int32Array.from(values, (items) => items[0]); // these settle most comparisons, and quickly
      return this.all.slice().sort((a, b) => sign * (firsts[a] - firsts[b] || compareLists(values[a], values[b])));
    }
    const keys = Float64Array.from(style in FIGURES ? values : ranks(values));
    const known = this.all.filter((row) => values[row] !== null);
    known.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
    return known.concat(this.all.filter((row) => values[row] === null));
  }
}

function parsed({ style, values }, products) {
  if (style === "items") return values.map((codes) => codes.map((code) => products.numbers.get(code)));
  return style in FIGURES ? values.map((text) => (text === null ? null : Number(text))) : values;
}

/** A column of few values: each row's number among them, and their words as a search sees them. */
function dictionary(values) {
  const distinct = new Map([...new Set(values)].map((value, number) => [value, number]));
  const texts = [...distinct.keys()].map((value) => folded(` ${value} ${String(value).replace(/[^\p{L}\p{N}]/gu, " ")}`));
  return { texts, numbers: values.map((value) => distinct.get(value)) };
}

function alphabetical(texts) {
  return [...new Set(texts)].sort(new Intl.Collator("en", { numeric: true }).compare);
}

function ranks(texts) {
  const places = new Map(alphabetical(texts).map((text, place) => [text, place]));
  return texts.map((text) => places.get(text));
}

function compareLists(a, b) {
  for (let at = 0; at < a.length && at < b.length; at++) if (a[at] !== b[at]) return a[at] - b[at];
  return a.length - b.length;
}
