// One answer on the page: its words, its controls, its table and its charts.

const MOST_LINKS = 6, MOST_PRODUCTS = 12, PAUSE = 300;

class Section {
  constructor(data, id, products) {
    this.node = document.querySelector("#section").content.firstElementChild.cloneNode(true);
    Object.assign(this.node, { id, className: data.kind });
    Object.assign(this, { data, id, rows: new Rows(data.columns, data.noun, products), found: [], listed: [] });
    const hasRows = this.rows.all.length > 0;
    this.find("h2").textContent = data.title;
    this.find(".heading").textContent = data.heading;
    this.find(".notes").append(...[data.caveat, data.cut, ...data.notes].filter(Boolean).map((note) => element("li", "", note)));
    this.find(".help").textContent = hasRows ? data.help : data.empty;
    this.find(".controls").hidden = this.find(".results").hidden = !hasRows;
    if (!hasRows) return;
    this.table = new Table(this);
    this.addControls();
    this.charts = data.charts.map((name) => addChart(this, name));
  }

  find(selector) {
    return this.node.querySelector(selector);
  }

  /** The segment applies to the whole page, and all other choices are the section's own. */
  key(choice) {
    return choice === "segment" ? choice : `${this.id}.${choice}`;
  }

  chosen(choice) {
    return address.get(this.key(choice));
  }

  /** The section's `choices` as keys of the address, which then opens at this section. */
  keyed(choices) {
    return { ...Object.fromEntries(Object.entries(choices).map(([choice, value]) => [this.key(choice), value])), at: this.id };
  }

  choose(changes) {
    address.choose(this.keyed(changes));
  }

  /** The choices that show only the rows over the same items as this row, in its segment. */
  choicesFor(row) {
    const { rows } = this, codes = rows.items(row).map((product) => rows.products.codes[product]);
    return this.keyed({ items: JSON.stringify(codes), in: rows.by.length ? rows.segments[row] : null, page: null });
  }

  addressOf(row) {
    return address.fresh(this.choicesFor(row));
  }

  /** A link to the rules that the table folds into this row, if there are any. */
  linkToOthers(row) {
    const others = this.groupSizes?.get(this.rows.itemsets[row]) - 1;
    return others ? link(address.with(this.choicesFor(row)), "", counted(others, "more rule")) : "";
  }

  fileName(...more) {
    const { rows, product } = this, items = product === null ? this.itemset()?.products : [product];
    const about = [items?.map((product) => rows.products.names[product]).join(", "), product === null && this.chosen("search")];
    return fileName([document.querySelector("h1").textContent, this.data.title, ...about, ...this.filters.map((filter) => filter.words()), ...more]);
  }

  addControls() {
    const { rows, data } = this, search = this.find("[type=search]");
    search.placeholder = rows.isRules ? "Search: tea, or by side: tea => milk" : rows.steps ? "Search: tea, or in order: tea -> milk" : "Search items";
    search.oninput = () => this.choose({ search: search.value || null, items: null, in: null, page: null });
    this.find(".download").onclick = () => download(rows, this.listed, this.fileName(this.listed.length < this.found.length && "one per itemset"));
    this.hasLongLeft = rows.isRules && !rows.all.every((row) => this.hasSingleLeft(row));
    if (data.groups_by_itemset && rows.isRules) this.groupBox = addCheckbox(this, "One rule per itemset", (isOn) => ({ all: isOn ? null : "yes" }));
    this.filters = [
      rows.by.length && new ValueFilter(this, "segment", rows.by.join(", "), rows.segments, data.segments.map(([name]) => name)),
      ...rows.classes.map((name) => new ValueFilter(this, name, rows.column(name).header, rows.values.get(name))),
      this.hasLongLeft && new SingleLeftFilter(this),
      rows.classes.includes("trend") && (this.chance = new ChanceFilter(this)),
      rows.isRules && (this.place = new PlaceFilter(this)),
    ].filter(Boolean);
  }

  hasSingleLeft(row) {
    return this.rows.get(this.rows.sides[0], row).length === 1;
  }

  /** Shows what the address asks for. On a product's page, `product` is its number, or -1 if unknown. */
  draw(product) {
    this.product = product;
    if (this.table) {
      const own = [...address.choices].filter(([key]) => key === "segment" || key.startsWith(`${this.id}.`));
      const selection = JSON.stringify([product, own.filter(([key]) => !/\.(page|figures)$/.test(key))]), shown = JSON.stringify([product, own]);
      if (selection !== this.selection) this.select();
      if (shown !== this.shown) this.table.show();
      Object.assign(this, { selection, shown });
    }
    this.node.hidden = product !== null && !this.matching?.length;
  }

  /** Sets `matching`, the rows of the search or the product; `found`, those of them that pass the
   * filters; and `listed`, those of them that the table lists. */
  select() {
    const { rows, data, product } = this, isWhole = product === null;
    const usualOrder = !isWhole && data.rank_column ? `up.${data.rank_column}` : `down.${data.sort_by}`;
    const order = this.table.sorted(this.chosen("sort"), usualOrder), itemset = isWhole ? this.itemset() : null;
    this.words = isWhole ? rows.words(this.chosen("search") ?? "") : [];
    this.matching = isWhole ? rows.search(itemset ? order.filter(itemset.test) : order, this.words) : order.filter((row) => rows.sides.some((side) => rows.get(side, row).includes(product)));
    this.found = this.filtered();
    this.groupSizes = null;
    this.listed = this.groupBox && isWhole && !itemset && this.chosen("all") === null ? this.onePerItemset() : this.found;
    this.showWords(itemset);
    clearTimeout(this.pause); // charts are slow, and wait until the reader stops typing
    if (isWhole && document.readyState === "complete") this.pause = setTimeout(() => this.drawCharts(), PAUSE);
  }

  /** The items that a link has narrowed the table to, and the test of a row for exactly those. */
  itemset() {
    const { rows } = this, segment = this.chosen("in");
    let products;
    try {
      products = JSON.parse(this.chosen("items")).map((code) => rows.products.numbers.get(code));
    } catch {
      return null; // no items were chosen, or the address was damaged
    }
    const key = String(products.toSorted());
    const test = (row) => rows.size(row) === products.length && String(rows.items(row).sort()) === key && (segment === null || rows.segments[row] === segment);
    return { products: [...new Set(products)].filter((product) => product !== undefined), segment, test };
  }

  /** Applies the filters, and has each count the rows that the others leave. */
  filtered() {
    const tests = [];
    let found = this.matching;
    for (const filter of this.filters) {
      tests.push(filter.test(found));
      if (tests.at(-1)) found = found.filter(tests.at(-1));
    }
    this.filters.forEach((filter, at) => {
      const others = tests.filter((test, other) => test && other !== at);
      filter.show(this.matching.filter((row) => others.every((test) => test(row))), this.product !== null);
    });
    return found;
  }

  /** The most confident rule over each set of items, or in an analysis the first in the table. */
  onePerItemset() {
    const { rows } = this, { itemsets } = rows, best = new Map();
    const isBetter = (a, b) => rows.values.has("confidence") && (rows.get("confidence", a) - rows.get("confidence", b) || rows.get("rhs", b).length - rows.get("rhs", a).length) > 0;
    this.groupSizes = new Map();
    for (const row of this.found) {
      const itemset = itemsets[row];
      this.groupSizes.set(itemset, (this.groupSizes.get(itemset) ?? 0) + 1);
      if (!best.has(itemset) || isBetter(row, best.get(itemset))) best.set(itemset, row);
    }
    return this.found.filter((row) => best.get(itemsets[row]) === row);
  }

  showWords(itemset) {
    const { data } = this, isWhole = this.product === null, search = this.find("[type=search]"), text = this.chosen("search") ?? "";
    if (search.value !== text) search.value = text;
    for (const part of ["[type=search]", ".figures", ".help", ".products"]) this.find(part).hidden = !isWhole;
    if (this.groupBox) {
      this.groupBox.checked = this.chosen("all") === null;
      this.groupBox.parentNode.hidden = !isWhole || itemset !== null;
    }
    const order = this.rows.all.length > 1 && (this.table.orderInWords() ?? data.order);
    const size = isWhole ? data.heading : `${counted(this.matching.length, data.noun)} with this product.`;
    this.find(".heading").textContent = order ? `${size} ${order}.` : size;
    this.find(".products").replaceChildren(...Object.entries(data.products).map(([title, codes]) => this.productList(title, codes)));
    this.find(".results").hidden = this.find(".download").hidden = !isWhole && !this.found.length;
    const advice = [this.onSegment(), itemset && this.onItemset(itemset), ...(isWhole ? this.onSearch() : this.onProduct())];
    this.find(".advice").replaceChildren(...advice.filter(Boolean).map((line) => element("p", "", ...[line].flat())));
  }

  productList(title, codes) {
    const { products } = this.rows, chips = codes.map((code) => products.chip(products.numbers.get(code)));
    const rest = chips.splice(MOST_PRODUCTS), more = element("details", "", element("summary", "", `${whole(rest.length)} more`), ...rest);
    return element("div", "", element("h3", "", title), ...chips, rest.length ? more : "");
  }

  drawCharts() {
    if (!this.find(".figures").hidden) this.charts?.forEach((draw) => draw());
  }

  onItemset({ products, segment }) {
    const back = link(address.with(this.keyed({ items: null, in: null, page: null })), "", `Show all ${this.rows.noun}s`);
    return [`Only the ${this.rows.noun}s of `, ...products.map((product) => this.rows.products.chip(product)), segment === null ? "" : `in ${segment}`, back];
  }

  onSearch() {
    const { rows, words, matching } = this;
    if (!words.length) return [this.onHidden()];
    const onLeft = words.filter(({ sides }) => sides.includes(rows.sides[0]));
    const names = (onLeft.length ? onLeft : words).map(({ word }) => word).filter((word) => !rows.tagged(word).flat().includes(true));
    const products = names.length ? rows.products.matching(names) : [];
    const more = products.length > MOST_LINKS ? `and ${whole(products.length - MOST_LINKS)} more` : "";
    const isNeverAlone = matching.length && this.hasLongLeft && !matching.some((row) => this.hasSingleLeft(row));
    return [
      !matching.length && `No ${rows.noun} matches. ${this.whyMissing()}`,
      isNeverAlone ? `None of these is about one item alone: each needs others on the left too. ${this.whyMissing()}` : this.onHidden(),
      products.length && ["One product alone: ", ...products.slice(0, MOST_LINKS).map((product) => rows.products.chip(product)), more],
    ];
  }

  onProduct() {
    const isNeverAlone = this.place && !this.matching.some(this.place.at("alone"));
    return [isNeverAlone && `No ${this.rows.noun} here has this product alone on the left. ${this.whyMissing()}`, this.onHidden()];
  }

  /** Says which choice hides all of the matching rows, if one does. */
  onHidden() {
    if (this.found.length || !this.matching.length) return null;
    const byChance = this.chance?.hiddenRows;
    if (byChance) return `Chance explains ${byChance === 1 ? "the only change" : `all ${whole(byChance)} changes`} here. Tick the box above to see ${byChance === 1 ? "it" : "them"}.`;
    return `The choices above hide ${counted(this.matching.length, this.rows.noun)}.${this.data.cut ? ` ${this.whyMissing()}` : ""}`;
  }

  /** The reasons for which a row may not be in this section. */
  whyMissing() {
    const { asked: { Thresholds, Constraint, Kept }, cut } = this.data;
    const terms = [Thresholds && `needs ${Thresholds}`, Constraint && `must satisfy ${Constraint}`].filter(Boolean);
    return [
      cut && `It may be among the rows that were cut. ${cut}`,
      terms.length && `To be ${cut ? "in the answer at all" : "here"}, a row ${terms.join("; and it ")}.`,
      Kept && `The answer keeps ${Kept}.`,
    ].filter(Boolean).join(" ");
  }

  onSegment() {
    const { data } = this, chosen = address.get("segment");
    if (chosen !== null && !this.rows.by.length) return `This section is about all ${data.population}s, not only those of ${chosen}.`;
    const [name, size, threshold] = data.segments.find(([name]) => name === chosen) ?? [];
    const needed = data.has_threshold ? `, and a row needs ${data.population === "basket" ? `${whole(threshold ?? 0)} of them` : counted(threshold ?? 0, data.population)}` : "";
    return name !== undefined && `${name} has ${counted(size, "basket")}${data.segments_in && ` ${data.segments_in}`}${needed}.`;
  }
}
