// One answer on the page: its words, its controls, its table and its charts.

const CHARTS = {
  rules: [scatter, graph],
  next_rules: [scatter, graph],
  itemsets: [counts, graph],
  trends: [trends],
  comparison: [beforeAndAfter],
  digest: [beforeAndAfter],
};
const MOST_LINKS = 6, PAUSE = 300;

/** Where a product may be in a rule: the choice's name, and its test of the two sides. */
const PLACES = {
  alone: ["alone on the left", (product, left) => left.length === 1 && left[0] === product],
  left: ["on the left, with others", (product, left) => left.length > 1 && left.includes(product)],
  right: ["on the right", (product, _, right) => right.includes(product)],
};

class Section {
  constructor(data, id, products) {
    this.node = document.querySelector("#section").content.firstElementChild.cloneNode(true);
    Object.assign(this.node, { id, className: data.kind });
    Object.assign(this, { data, id, rows: new Rows(data.columns, data.noun, products) });
    const hasRows = this.rows.all.length > 0;
    this.find("h2").textContent = data.title;
    this.find(".heading").textContent = data.heading;
    this.find(".notes").append(...data.notes.map((note) => element("li", "", note)));
    this.find(".help").textContent = hasRows ? data.help : data.empty;
    this.find(".controls").hidden = this.find(".results").hidden = !hasRows;
    if (!hasRows) return;
    this.table = new Table(this.find(".results"), this.rows, (changes) => this.choose(changes));
    this.addControls();
    this.figures = (CHARTS[data.kind] ?? []).map((chart) => this.addFigure(chart));
  }

  find(selector) {
    return this.node.querySelector(selector);
  }

  /** The segment is one for the whole page, and all other choices are the section's own. */
  key(choice) {
    return choice === "segment" ? choice : `${this.id}.${choice}`;
  }

  chosen(choice) {
    return address.get(this.key(choice));
  }

  choose(changes) {
    address.choose(Object.fromEntries(Object.entries(changes).map(([choice, value]) => [this.key(choice), value])));
  }

  addControls() {
    const { rows } = this, search = this.find("[type=search]"), alone = this.find(".alone input");
    search.placeholder = rows.isRules ? "Search: tea, or by side: tea => milk" : "Search items";
    search.oninput = () => this.choose({ search: search.value || null, page: null });
    alone.onchange = () => this.choose({ alone: alone.checked ? "yes" : null, page: null });
    this.hasLongLeft = rows.isRules && rows.values.get(rows.sides[0]).some((items) => items.length > 1);
    this.find(".download").onclick = () => download(rows, this.found, `${document.querySelector("h1").textContent} ${this.id}`);
    this.filters = rows.classes.map((name) => this.addFilter(name, rows.column(name).header, rows.values.get(name), []));
    if (rows.by.length) this.filters.unshift(this.addFilter("segment", rows.by.join(", "), rows.segments, this.data.segments));
    if (rows.isRules) this.place = this.addList("place", "the product is", Object.keys(PLACES).map((place) => new Option("", place)));
  }

  /** A list of a column's `values`, and of those `known` to the answer although no row has them. */
  addFilter(choice, header, values, known) {
    const sizes = new Map(known.map(([name]) => [name, 0]));
    for (const value of values) sizes.set(value, (sizes.get(value) ?? 0) + 1);
    const options = alphabetical(sizes.keys()).map((value) => new Option(`${value} (${counted(sizes.get(value), this.rows.noun)})`, value));
    return { choice, values, sizes, list: this.addList(choice, header, [new Option("all"), ...options], true) };
  }

  addList(choice, header, options, firstIsAll = false) {
    const list = element("select", "", ...options);
    Object.assign(list, { autocomplete: "off", ariaLabel: header });
    list.onchange = () => this.choose({ [choice]: firstIsAll && !list.selectedIndex ? null : list.value, page: null });
    this.find(".download").before(element("label", "", header, list));
    return list;
  }

  /** Adds a card, and gives the function that draws `chart` of the rows found in it. */
  addFigure(chart) {
    const title = element("h3", ""), caption = element("p", ""), plot = element("div", [scatter, graph].includes(chart) ? "plot" : "");
    this.find(".figures").append(element("figure", "card", element("figcaption", "", title, caption), plot));
    return () => {
      const drawn = chart(this.rows, this.found, plot);
      title.textContent = drawn.title;
      caption.textContent = this.found.length ? drawn.caption : "Nothing matches the search.";
    };
  }

  /** Shows what the address asks for. On a product's page, `product` is its number or else -1. */
  draw(product) {
    if (!this.table) return;
    const choices = ["search", "alone", "place", "sort", ...this.filters.map(({ choice }) => choice)];
    const asked = JSON.stringify([product, address.get("segment"), ...choices.map((choice) => this.chosen(choice))]);
    const shown = `${asked} ${this.chosen("page")}`;
    if (asked !== this.asked) this.select(product);
    if (shown !== this.shown) this.table.show(this.found, this.chosen("page"));
    Object.assign(this, { asked, shown });
  }

  select(product) {
    const isWhole = product === null, search = this.find("[type=search]");
    search.hidden = this.find(".figures").hidden = this.find(".help").hidden = !isWhole;
    this.find(".alone").hidden = !isWhole || !this.hasLongLeft;
    if (this.place) this.place.parentNode.hidden = isWhole;
    let found = this.table.sorted(this.chosen("sort"), !isWhole && this.data.kind === "related" ? "up.rank" : `down.${this.data.sort_by}`);
    for (const { choice, values, sizes, list } of this.filters) {
      const value = this.chosen(choice);
      list.selectedIndex = [...list.options].findLastIndex((option, at) => at === 0 || option.value === value);
      if (sizes.has(value)) found = found.filter((row) => values[row] === value);
    }
    const advice = isWhole ? this.search(found) : this.selectProduct(found, product);
    this.find(".results").hidden = this.find(".download").hidden = !isWhole && !this.found.length;
    this.find(".advice").replaceChildren(...[this.onSegment(), ...advice].filter(Boolean).map((line) => element("p", "", ...[line].flat())));
    clearTimeout(this.pause); // charts are slow, and wait until the reader stops typing
    if (isWhole && document.readyState === "complete") this.pause = setTimeout(() => this.drawCharts(), PAUSE);
  }

  drawCharts() {
    if (!this.find(".figures").hidden) this.figures?.forEach((draw) => draw());
  }

  /** Keeps those of `order` that the search finds, and gives advice on it. */
  search(order) {
    const { rows } = this, text = this.chosen("search") ?? "", box = this.find("[type=search]");
    if (box.value !== text) box.value = text;
    const isAlone = (this.find(".alone input").checked = this.hasLongLeft && this.chosen("alone") !== null);
    const words = rows.words(text), all = rows.search(order, words);
    const alone = this.hasLongLeft && (isAlone || words.length) ? all.filter((row) => rows.get(rows.sides[0], row).length === 1) : all;
    this.found = isAlone ? alone : all;
    if (!words.length) return [];
    const onLeft = words.filter(({ sides }) => sides.includes(rows.sides[0]));
    const names = (onLeft.length ? onLeft : words).map(({ word }) => word).filter((word) => !rows.tagged(word).flat().includes(true));
    const products = names.length ? rows.products.matching(names) : [];
    const more = products.length > MOST_LINKS ? `and ${whole(products.length - MOST_LINKS)} more` : "";
    return [
      !all.length && `No ${rows.noun} matches. ${this.needs()}`,
      all.length && !alone.length && `None of these is about one item alone: each needs others on the left too. ${this.needs()}`,
      products.length && ["One product alone: ", ...products.slice(0, MOST_LINKS).map((product) => rows.products.chip(product)), more],
    ];
  }

  /** Keeps those of `order` that are about the product, and says so if there are none. */
  selectProduct(order, product) {
    const { rows } = this, [left, right] = rows.sides.map((side) => rows.values.get(side));
    const holding = order.filter((row) => left[row].includes(product) || right?.[row].includes(product));
    this.found = holding;
    if (!rows.isRules) return [!holding.length && `No ${rows.noun} here has this product. ${this.needs()}`];
    const place = Object.hasOwn(PLACES, this.chosen("place")) ? this.chosen("place") : "alone";
    this.place.value = place;
    for (const option of this.place.options) {
      const [name, fits] = PLACES[option.value], found = holding.filter((row) => fits(product, left[row], right[row]));
      option.text = `${this.hasLongLeft ? name : name.replace("alone ", "")} (${whole(found.length)})`;
      option.hidden = option.value === "left" && !this.hasLongLeft;
      if (option.value === place) this.found = found;
    }
    if (this.found.length) return [];
    if (!holding.length) return [`No ${rows.noun} here has this product. ${this.needs()}`];
    const elsewhere = `It is in another place in ${counted(holding.length, rows.noun)}: see the list above.`;
    return [`No ${rows.noun} here has this product ${PLACES[place][0]}. ${elsewhere} ${this.needs()}`];
  }

  needs() {
    const { Thresholds, Constraint, Kept } = this.data.asked;
    const terms = [Thresholds && `needs ${Thresholds}`, Constraint && `must satisfy ${Constraint}`].filter(Boolean);
    return `${terms.length ? `To be here, a row ${terms.join("; and it ")}.` : ""}${Kept ? ` The answer keeps ${Kept}.` : ""}`;
  }

  onSegment() {
    const chosen = address.get("segment");
    if (chosen !== null && !this.rows.by.length) return `This section is about all baskets, not only those of ${chosen}.`;
    const [name, baskets, threshold] = this.data.segments.find(([name]) => name === this.chosen("segment")) ?? [];
    const when = ["comparison", "digest", "trends"].includes(this.data.kind) ? " in the last period" : "";
    const needed = this.data.kind === "substitutes" ? "" : `, and a row needs ${whole(threshold ?? 0)} of them`;
    return name !== undefined && `${name} has ${counted(baskets, "basket")}${when}${needed}.`;
  }
}
