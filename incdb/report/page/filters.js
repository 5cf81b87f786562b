// A section's filters. Each adds its control, and has three methods:
// `test` gives its test of a row under the present address, or null if it passes every row;
// `show` updates the control, given the rows that pass all the other filters;
// `words` describes the choice, for the name of a downloaded file.

/** Where a product may be in a rule: the choice's name, and its test of the two sides. */
const PLACES = {
  alone: ["alone on the left", (product, left) => left.length === 1 && left[0] === product],
  left: ["on the left, with others", (product, left) => left.length > 1 && left.includes(product)],
  right: ["on the right", (product, _, right) => right.includes(product)],
};

function addList(section, choice, header) {
  const list = Object.assign(element("select", ""), { autocomplete: "off", ariaLabel: header });
  section.find(".download").before(element("label", "", header, list));
  list.onchange = () => section.choose({ [choice]: list.selectedOptions[0].className === "all" ? null : list.value, page: null });
  return list;
}

function addCheckbox(section, label, choose) {
  const box = Object.assign(element("input", ""), { type: "checkbox", autocomplete: "off" });
  section.find(".download").before(element("label", "", box, label));
  box.onchange = () => section.choose({ ...choose(box.checked), page: null });
  return box;
}

/** Chooses one segment, or one value of a class such as `emerging`. */
class ValueFilter {
  /** `known` are values that the answer has although no row does. */
  constructor(section, choice, header, values, known = []) {
    Object.assign(this, { section, choice, values, list: addList(section, choice, header) });
    this.names = alphabetical([...known, ...values]);
  }

  words() {
    const value = this.section.chosen(this.choice);
    return this.names.includes(value) ? value : null;
  }

  test() {
    const value = this.words();
    return value === null ? null : (row) => this.values[row] === value;
  }

  show(rows, isProductPage) {
    const sizes = new Map(this.names.map((name) => [name, 0])), chosen = this.words();
    for (const row of rows) sizes.set(this.values[row], sizes.get(this.values[row]) + 1);
    const offered = this.names.filter((name) => sizes.get(name) || name === chosen || !isProductPage);
    const options = offered.map((name) => new Option(`${name} (${counted(sizes.get(name), this.section.rows.noun)})`, name));
    this.list.replaceChildren(element("option", "all", "all"), ...options);
    this.list.selectedIndex = offered.indexOf(chosen) + 1;
  }
}

/** On a product's page, chooses its place in the rules. The default is a place that has rules. */
class PlaceFilter {
  constructor(section) {
    Object.assign(this, { section, list: addList(section, "place", "the product is") });
  }

  at(place) {
    const { rows, product } = this.section, [left, right] = rows.sides;
    return (row) => PLACES[place][1](product, rows.get(left, row), rows.get(right, row));
  }

  words() {
    return this.place && (this.section.hasLongLeft ? PLACES[this.place][0] : PLACES[this.place][0].replace("alone ", ""));
  }

  /** `rows` pass the filters before this one. */
  test(rows) {
    const { section } = this, chosen = section.chosen("place");
    const first = () => ["alone", "right", "left"].find((place) => rows.some(this.at(place))) ?? null;
    this.place = section.product === null ? null : Object.hasOwn(PLACES, chosen) ? chosen : first();
    return this.place && this.at(this.place);
  }

  show(rows) {
    this.list.parentNode.hidden = !this.place;
    if (!this.place) return;
    const options = Object.entries(PLACES).flatMap(([place, [name]]) => {
      const size = rows.filter(this.at(place)).length, text = this.section.hasLongLeft ? name : name.replace("alone ", "");
      return size || place === this.place ? [new Option(`${text} (${whole(size)})`, place)] : [];
    });
    this.list.replaceChildren(...options);
    this.list.value = this.place;
  }
}

class SingleLeftFilter {
  constructor(section) {
    this.section = section;
    this.box = addCheckbox(section, "One item on the left", (isOn) => ({ alone: isOn ? "yes" : null }));
  }

  words() {
    return this.section.product === null && this.section.chosen("alone") !== null && "one item on the left";
  }

  test() {
    return this.words() && ((row) => this.section.hasSingleLeft(row));
  }

  show(_, isProductPage) {
    this.box.parentNode.hidden = isProductPage;
    this.box.checked = Boolean(this.words());
  }
}

/** Hides the emerging and faded sets that chance explains, unless the reader asks for them. */
class ChanceFilter {
  constructor(section) {
    Object.assign(this, { section, label: element("span", "") });
    this.box = addCheckbox(section, this.label, (isOn) => ({ chance: isOn ? "yes" : null }));
  }

  isByChance(row) {
    return this.section.rows.get("trend", row) !== "steady" && this.section.rows.isByChance(row);
  }

  words() {
    return this.section.chosen("chance") !== null && "with chance changes";
  }

  test() {
    return this.words() ? null : (row) => !this.isByChance(row);
  }

  show(rows) {
    const size = rows.filter((row) => this.isByChance(row)).length;
    this.hiddenRows = this.words() ? 0 : size;
    this.label.textContent = `Show changes that chance explains (${whole(size)})`;
    this.box.checked = Boolean(this.words());
    this.box.parentNode.hidden = !size && !this.box.checked;
  }
}
