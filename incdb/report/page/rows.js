// A section's rows: naming, searching and sorting them. A row is its index in the columns.

const SIDES = ["lhs", "rhs", "itemset"];
const collator = new Intl.Collator("en", { numeric: true });

class Rows {
  constructor(columns) {
    this.values = new Map(columns.map((column) => [column.name, parsed(column)]));
    const labels = SIDES.filter((side) => this.has(side)).map((side) => `${side}_labels`);
    this.columns = columns.filter(({ name }) => !labels.includes(name));
    this.texts = this.columns.filter(({ kind }) => kind === "text").map(({ name }) => name);
    this.all = [...columns[0].values.keys()];
    this.sides = this.has("lhs") && this.has("rhs") ? ["lhs", "rhs"] : ["itemset"];
    this.isRules = this.sides.length === 2;
    this.noun = this.isRules ? "rule" : "itemset";
  }

  has(column) {
    return this.values.has(column);
  }

  get(column, row) {
    return this.values.get(column)?.[row] ?? null;
  }

  /** Each item of a side as its code, and its name: the label, or else the code. */
  items(side, row) {
    const labels = this.get(`${side}_labels`, row);
    return (this.get(side, row) ?? []).map((code, at) => ({ code, name: labels?.[at] ?? code }));
  }

  names(side, row) {
    return this.items(side, row).map(({ name }) => name).join(", ");
  }

  title(row) {
    return this.sides.map((side) => this.names(side, row)).join(" ⇒ ");
  }

  /** Those of `order` that hold every word. Around `=>`, words must be on that side of a rule. */
  search(order, query) {
    const parts = query.toLowerCase().split(/=>|⇒/).map((part) => part.match(/\S+/g) ?? []);
    const anywhere = parts.flat();
    if (!anywhere.length) return order;
    this.index ??= this.all.map((row) => this.searchable(row));
    if (this.isRules && parts.length === 2) {
      const fits = (texts) => parts.every((words, at) => words.every((w) => texts[at].includes(w)));
      return order.filter((row) => fits(this.index[row]));
    }
    const fits = (texts) => anywhere.every((word) => texts.some((text) => text.includes(word)));
    return order.filter((row) => fits(this.index[row]));
  }

  searchable(row) {
    const labels = (side) => this.get(`${side}_labels`, row) ?? [];
    const sides = this.sides.map((side) => [...this.get(side, row), ...labels(side)]);
    const others = this.texts.map((column) => this.get(column, row));
    return [...sides, others].map((texts) => texts.join(" ").toLowerCase());
  }

  /** Missing values come last either way, and ties keep the result's order. */
  sorted(column, isDescending) {
    const keys = column.kind === "number" ? this.values.get(column.name) : this.ranks(column);
    const sign = isDescending ? -1 : 1;
    const known = this.all.filter((row) => keys[row] !== null);
    known.sort((a, b) => sign * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
    return known.concat(this.all.filter((row) => keys[row] === null));
  }

  ranks({ name, kind }) {
    const texts = kind === "items" ? this.all.map((row) => this.names(name, row)) : this.values.get(name);
    const distinct = [...new Set(texts)].filter((text) => text !== null).sort(collator.compare);
    const ranks = new Map(distinct.map((text, rank) => [text, rank]));
    return texts.map((text) => ranks.get(text) ?? null);
  }
}

function parsed({ kind, values }) {
  return kind === "number" ? values.map((text) => (text === null ? null : Number(text))) : values;
}
