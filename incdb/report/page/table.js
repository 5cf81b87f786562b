// A section's table. Only one page of it is ever in the document.

const PAGE = 15, MOST_PRINTED_COLUMNS = 10;
const ORDER = /^(up|down)\.(.*)$/s;
const FIRST = ["items", "text", "segment", "class"];

class Table {
  constructor(section) {
    const { rows } = section, card = section.find(".results"), choose = (changes) => section.choose(changes);
    Object.assign(this, { section, card, rows, find: (selector) => card.querySelector(selector) });
    card.classList.toggle("wide", rows.columns.length > MOST_PRINTED_COLUMNS);
    this.columns = arranged(rows.columns);
    this.headers = this.columns.map((column) => this.header(column, choose));
    this.othersHeader = Object.assign(element("th", "others", "same items", element("small", "", "in another order")), { scope: "col" });
    this.find("thead tr").append(...this.headers.toSpliced(rows.sides.length, 0, this.othersHeader));
    for (const [name, step] of [[".previous", -1], [".next", 1]]) {
      const button = this.find(name);
      button.onclick = () => button.ariaDisabled === "true" || this.turn(button, step);
    }
    this.find(".more").onclick = () => choose({ figures: section.chosen("figures") ? null : "all" });
  }

  /** The button stays where it is on the screen. A table that is taller than the screen starts
   * again from its first row, and the pager sticks to the screen's lower edge. */
  turn(button, step) {
    const before = button.getBoundingClientRect().top;
    this.section.choose({ page: this.page + step });
    const { top, height } = this.card.getBoundingClientRect(), menu = document.querySelector("nav").offsetHeight;
    if (height <= innerHeight - menu) scrollBy(0, button.getBoundingClientRect().top - before);
    else if (top < menu) this.card.scrollIntoView();
  }

  /** The present order in words, or null if it is the result's own. */
  orderInWords() {
    if (!this.sortedBy) return null;
    const { header, style } = this.sortedBy, isNumber = style in FIGURES || style === "series";
    const ways = style === "time" ? ["earliest first", "latest first"] : isNumber ? ["lowest first", "highest first"] : ["from A to Z", "from Z to A"];
    return `Sorted by ${style === "items" ? `“${header}”` : header}, ${ways[Number(this.isDescending)]}`;
  }

  /** The best come first: high numbers, but low ranks and p-values. A second click reverses the order. */
  header(column, choose) {
    const button = element("button", "", column.header);
    const isHighBest = column.style === "series" || (column.style in FIGURES && !["p", "rank"].includes(column.style));
    button.onclick = () => {
      const isDescending = column === this.sortedBy ? !this.isDescending : isHighBest;
      choose({ sort: `${isDescending ? "down" : "up"}.${column.name}`, page: null });
    };
    return Object.assign(element("th", cellClass(column), button, element("small", "", column.meaning)), { scope: "col" });
  }

  /** All rows, in the order that `sort` names, such as `down.lift`, or else in the `usual` one. */
  sorted(sort, usual) {
    const [, way, name] = ORDER.exec(sort) ?? ORDER.exec(usual);
    const column = this.rows.column(name), isDescending = way === "down";
    if (!this.order || column !== this.sortedBy || isDescending !== this.isDescending) {
      Object.assign(this, { sortedBy: column, isDescending, order: column ? this.rows.sorted(column, isDescending) : this.rows.all });
      this.headers.forEach((header, at) => (header.ariaSort = this.columns[at] !== column ? null : isDescending ? "descending" : "ascending"));
    }
    return this.order;
  }

  show() {
    const { section } = this, { found, listed } = section;
    const pages = Math.max(1, Math.ceil(listed.length / PAGE));
    this.page = Math.min(Math.max(1, parseInt(section.chosen("page")) || 1), pages);
    this.find(".more").ariaExpanded = this.card.classList.toggle("expanded", section.chosen("figures") !== null);
    const first = (this.page - 1) * PAGE, shown = listed.slice(first, first + PAGE);
    this.othersHeader.hidden = listed.length === found.length;
    this.find("tbody").replaceChildren(...shown.map((row) => this.line(row)));
    // A button that is really disabled would drop the keyboard's focus.
    this.find(".previous").ariaDisabled = this.page === 1;
    this.find(".next").ariaDisabled = this.page === pages;
    const all = counted(this.rows.all.length, this.rows.noun);
    const among = found.length < this.rows.all.length ? `${whole(found.length)} found among ` : "";
    const range = `${whole(first + 1)}–${whole(first + shown.length)}`;
    const total = listed.length < found.length ? `${counted(listed.length, "itemset")} (${among}${all})` : `${among}${all}`;
    this.find(".pager span").textContent = found.length ? `${range} of ${total}` : `No match among ${all}`;
  }

  line(row) {
    const isOld = this.rows.classes.includes("change") && this.rows.get("change", row) === "removed";
    const cells = this.columns.map((column) => this.cell(column, row, isOld));
    if (!this.othersHeader.hidden) cells.splice(this.rows.sides.length, 0, element("td", "others", this.section.linkToOthers(row)));
    return element("tr", isOld ? "old" : "", ...cells);
  }

  cell(column, row, isOld) {
    const { name, style, header } = column, value = this.rows.get(name, row);
    const cell = element("td", cellClass(column));
    cell.dataset.header = header;
    if (style === "items") cell.append(...this.chips(value, row));
    else if (style === "series") cell.append(seriesChart(value, this.section.data.caveat !== null), figure("share", value.at(-1)));
    else if (style === "class") cell.append(Object.assign(element("span", "badge", value), { title: column.meaning }));
    else cell.append(isOld && style in FIGURES ? "was " : "", figure(style, value));
    if (style === "class") cell.dataset.value = value;
    if (name === "trend" && style === "class" && this.hasFadedOnlySoFar(row)) cell.append(element("small", "", "so far"));
    if (name === this.rows.sides[1]) cell.classList.add("right");
    return cell;
  }

  /** Whether the set was frequent until the last period, and that period is not over. */
  hasFadedOnlySoFar(row) {
    const { rows } = this, wasFrequentBeforeLast = rows.get("start", row) === rows.get("supports", row).length - 2;
    return this.section.data.caveat !== null && rows.get("trend", row) === "faded" && wasFrequentBeforeLast;
  }

  chips(items, row) {
    const steps = this.rows.inSteps(items.map((product) => this.rows.products.chip(product)), row);
    return steps.flatMap((step, at) => (at ? [element("span", "then", "→"), ...step] : step));
  }
}

/** The columns that identify a row come first, then the main figures, then the others. */
function arranged(columns) {
  const place = ({ style, main }) => (FIRST.includes(style) ? FIRST.indexOf(style) : FIRST.length + (main ?? columns.length));
  return columns.slice().sort((a, b) => place(a) - place(b));
}

function cellClass({ style, main }) {
  return FIRST.includes(style) ? style : `figure${main === null ? " minor" : ""}`;
}
