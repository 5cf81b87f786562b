// A section's rows: naming, searching and sorting them. A row is its index in the columns.

const NO_SEGMENT = "(none)";

class Rows {
  constructor(columns, noun, products) {
    Object.assign(this, { columns, noun, products });
    this.values = new Map(columns.map((column) => [column.name, parsed(column, products)]));
    this.steps = columns.find(({ steps }) => steps)?.steps;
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

  /** The products of all sides. */
  items(row) {
    return this.sides.flatMap((side) => this.get(side, row));
  }

  size(row) {
    return this.sides.reduce((size, side) => size + this.get(side, row).length, 0);
  }

  /** One side's `items` in steps. Only a sequence has more than one. */
  inSteps(items, row) {
    let end = 0;
    return this.steps ? this.steps[row].map((size) => items.slice(end, (end += size))) : [items];
  }

  names(side, row) {
    const names = this.get(side, row).map((product) => this.products.names[product]);
    return this.inSteps(names, row).map((step) => step.join(", ")).join(" → ");
  }

  /** For each row, a number that it shares with the rows of its segment over the same items. */
  get itemsets() {
    const key = (row) => `${this.items(row).sort()} ${this.segments[row]}`;
    return (this.itemsetNumbers ??= numbered(this.all.map(key)).numbers);
  }

  /** The row's lift. An itemset without that column has one if its items are rows too. */
  lift(row) {
    if (this.values.has("lift")) return this.get("lift", row);
    const key = (product, row) => `${product} ${this.segments[row]}`;
    this.supports ??= new Map(this.all.filter((row) => this.size(row) === 1).map((row) => [key(this.items(row)[0], row), this.get("support", row)]));
    return this.items(row).reduce((lift, product) => lift / this.supports.get(key(product, row)), this.get("support", row)) || null;
  }

  isByChance(row) {
    return this.get("q_value", row) > MAX_Q_VALUE;
  }

  title(row) {
    return this.sides.map((side) => this.names(side, row)).join(" ⇒ ");
  }

  /** The words of a search, each with the sides on which it may be. Around `=>` that is one. */
  words(search) {
    const parts = folded(search.replaceAll(",", " ")).split(/=>|->|⇒|→/);
    const isSided = this.isRules && parts.length === 2;
    return parts.flatMap((part, at) => (part.match(/\S+/g) ?? []).map((word) => ({ word, part: at, sides: isSided ? [this.sides[at]] : this.sides })));
  }

  /** For the segment and each class, which of its values have a word that starts so. */
  tagged(word) {
    return this.tags.map(({ texts }) => texts.map((text) => text.includes(` ${word}`)));
  }

  /** Those of `order` in which each word is in an item, or starts a word of a segment or class. */
  search(order, words) {
    for (const { word, sides } of words) {
      const holds = this.products.containing(word), lists = sides.map((side) => this.values.get(side));
      const tags = this.tagged(word).map((fits, at) => [fits, this.tags[at].numbers]).filter(([fits]) => fits.includes(true));
      const isHeld = (product) => holds[product];
      order = order.filter((row) => lists.some((list) => list[row].some(isHeld)) || tags.some(([fits, numbers]) => fits[numbers[row]]));
    }
    return this.steps && words.some(({ part }) => part) ? this.inOrder(order, words) : order;
  }

  /** The sequences in which the parts of a search such as `tea -> milk` are in successive steps. */
  inOrder(order, words) {
    const tests = words.map(({ word, part }) => ({ part, holds: this.products.containing(word) })).filter(({ holds }) => holds.includes(true));
    const parts = Array.from({ length: words.at(-1).part + 1 }, (_, at) => tests.filter(({ part }) => part === at));
    const matches = (step, part) => part.every(({ holds }) => step.some((product) => holds[product]));
    const advance = (next, step) => (next < parts.length && matches(step, parts[next]) ? next + 1 : next);
    return order.filter((row) => this.inSteps(this.items(row), row).reduce(advance, 0) === parts.length);
  }

  /** Missing values come last either way, and ties keep the result's order. */
  sorted({ name, style }, isDescending) {
    const values = this.values.get(name), sign = isDescending ? -1 : 1;
    if (style === "items") {
      const firsts = Int32Array.from(values, (items) => items[0]); // these settle most comparisons, and quickly
      return this.all.slice().sort((a, b) => sign * (firsts[a] - firsts[b] || compareLists(values[a], values[b])));
    }
    const keys = Float64Array.from(style === "series" ? values.map((series) => series.at(-1)) : style in FIGURES ? values : ranks(values));
    const known = this.all.filter((row) => values[row] !== null);
    known.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
    return known.concat(this.all.filter((row) => values[row] === null));
  }
}

function parsed({ style, values }, products) {
  if (style === "items") return values.map((codes) => codes.map((code) => products.numbers.get(code)));
  const numbers = (texts) => texts.map((text) => (text === null ? null : Number(text)));
  if (style === "series") return values.map(numbers);
  return style in FIGURES ? numbers(values) : values;
}

/** The `distinct` values, and each value's index among them. */
function numbered(values) {
  const indexes = new Map();
  const numbers = values.map((value) => indexes.get(value) ?? indexes.set(value, indexes.size).size - 1);
  return { distinct: [...indexes.keys()], numbers };
}

/** A column of few values: each row's number among them, and their words as a search sees them. */
function dictionary(values) {
  const { distinct, numbers } = numbered(values);
  const texts = distinct.map((value) => folded(` ${value} ${String(value).replace(/[^\p{L}\p{N}]/gu, " ")}`));
  return { texts, numbers };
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
