// A section's table. Only one page of it is ever in the document.

const PAGE = 15;
const ORDER = /^(up|down)\.(.*)$/s;
const FIRST = ["items", "segment", "class"];

class Table {
  /** `choose` is given a change to the section's part of the address. */
  constructor(card, rows, choose) {
    Object.assign(this, { rows, find: (selector) => card.querySelector(selector) });
    this.columns = arranged(rows.columns);
    this.headers = this.columns.map((column) => this.header(column, choose));
    this.find("thead tr").append(...this.headers);
    for (const [name, step] of [[".previous", -1], [".next", 1]]) {
      const button = this.find(name);
      button.onclick = () => {
        if (button.ariaDisabled === "true") return;
        choose({ page: this.page + step });
        if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
      };
    }
    const more = this.find(".more");
    more.onclick = () => (more.ariaExpanded = card.classList.toggle("expanded"));
  }

  /** The best come first: high numbers, but low ranks and p-values. A second click turns that round. */
  header(column, choose) {
    const button = element("button", "", column.header);
    const isHighBest = column.style in FIGURES && !["p", "rank"].includes(column.style);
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

  show(found, page) {
    const pages = Math.max(1, Math.ceil(found.length / PAGE));
    this.page = Math.min(Math.max(1, parseInt(page) || 1), pages);
    const first = (this.page - 1) * PAGE, shown = found.slice(first, first + PAGE);
    this.find("tbody").replaceChildren(...shown.map((row) => this.line(row)));
    // A button that is really disabled would drop the keyboard's focus.
    this.find(".previous").ariaDisabled = this.page === 1;
    this.find(".next").ariaDisabled = this.page === pages;
    const all = counted(this.rows.all.length, this.rows.noun);
    const among = found.length < this.rows.all.length ? `${whole(found.length)} found among ` : "";
    const range = `${whole(first + 1)}–${whole(first + shown.length)}`;
    this.find(".pager span").textContent = found.length ? `${range} of ${among}${all}` : `No match among ${all}`;
  }

  line(row) {
    const isOld = this.rows.classes.includes("change") && this.rows.get("change", row) === "removed";
    return element("tr", isOld ? "old" : "", ...this.columns.map((column) => this.cell(column, row, isOld)));
  }

  cell(column, row, isOld) {
    const { name, style, header } = column, value = this.rows.get(name, row);
    const cell = element("td", cellClass(column));
    cell.dataset.header = header;
    if (style === "items") cell.append(...value.map((product) => this.rows.products.chip(product)));
    else if (style === "class") cell.append(Object.assign(element("span", "badge", value), { title: column.meaning }));
    else cell.append(isOld && style in FIGURES ? "was " : "", figure(style, value));
    if (style === "class") cell.dataset.value = value;
    if (name === this.rows.sides[1]) cell.classList.add("right");
    return cell;
  }
}

/** What tells rows apart comes first, then the main figures, then the others. */
function arranged(columns) {
  const place = ({ style, main }) => (FIRST.includes(style) ? FIRST.indexOf(style) : FIRST.length + (main ?? columns.length));
  return columns.slice().sort((a, b) => place(a) - place(b));
}

function cellClass({ style, main }) {
  return FIRST.includes(style) ? style : `figure${main === null ? " minor" : ""}`;
}
