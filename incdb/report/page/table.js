// The searchable, sortable table. Only one page of it is ever in the document.

const PAGE = 15;
const HEADERS = new Map([["lhs", "baskets with (lhs)"], ["rhs", "also have (rhs)"]]);
const BADGES = new Map([
  ["change", ["added", "removed"]],
  ["trend", ["steady", "emerging", "faded"]],
  ["found_in", ["before", "after", "both"]],
]);

class Table {
  /** `onChange` is given the rows that match the search, in the table's order. */
  constructor(section, rows, onChange) {
    Object.assign(this, { rows, onChange, order: rows.all, sortedBy: null, isDescending: false });
    this.find = (selector) => section.querySelector(selector);
    this.headers = rows.columns.map((column) => this.header(column));
    this.find("thead tr").append(...this.headers);
    this.find(".previous").onclick = () => this.show(this.first - PAGE);
    this.find(".next").onclick = () => this.show(this.first + PAGE);
    this.find("input").oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.update(), 150);
    };
  }

  header(column) {
    const button = element("button", "", HEADERS.get(column.name) ?? column.name.replaceAll("_", " "));
    button.onclick = () => this.sort(column);
    return element("th", column.kind, button);
  }

  /** The best come first: high numbers, but low p-values. A second click turns that round. */
  sort(column) {
    const isHighBest = column.kind === "number" && !column.name.startsWith("p_");
    this.isDescending = column === this.sortedBy ? !this.isDescending : isHighBest;
    this.sortedBy = column;
    this.order = this.rows.sorted(column, this.isDescending);
    for (const header of this.headers) header.removeAttribute("aria-sort");
    const header = this.headers[this.rows.columns.indexOf(column)];
    header.setAttribute("aria-sort", this.isDescending ? "descending" : "ascending");
    this.update();
  }

  update() {
    this.found = this.rows.search(this.order, this.find("input").value);
    this.show(0);
    this.onChange(this.found);
  }

  show(first) {
    const page = this.found.slice(first, first + PAGE);
    const line = (row) => element("tr", "", ...this.rows.columns.map((c) => this.cell(c, row)));
    this.first = first;
    this.find("tbody").replaceChildren(...page.map(line));
    this.find(".previous").disabled = first === 0;
    this.find(".next").disabled = first + PAGE >= this.found.length;
    this.find(".pager span").textContent = this.status(first + 1, first + page.length);
  }

  status(from, to) {
    const all = counted(this.rows.all.length, this.rows.noun);
    if (!this.found.length) return `No match among ${all}`;
    const matching = this.found.length < this.rows.all.length ? `${whole(this.found.length)} found among ` : "";
    return `${whole(from)}–${whole(to)} of ${matching}${all}`;
  }

  cell({ name, kind }, row) {
    const value = this.rows.get(name, row);
    if (kind === "number") return element("td", kind, figure(name, value));
    if (kind === "items") return element("td", name === "rhs" ? name : kind, ...this.rows.items(name, row).map(chip));
    const isBadge = BADGES.get(name)?.includes(value);
    return element("td", kind, isBadge ? element("span", `badge ${value}`, value) : (value ?? "–"));
  }
}

function chip({ code, name }) {
  return element("span", "item", name, ...(name === code ? [] : [element("small", "", code)]));
}
