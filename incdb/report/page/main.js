// Builds the page: for each section its words, its charts and its table.

const KINDS = {
  rules: {
    charts: [scatter, graph],
    sortBy: "lift",
    help: `Support is the share of baskets with all of a rule's items. Confidence is the share of
      those with the left side that also have the right. Lift is how many times more often that is
      than by chance. A rule implies no order of purchase, and no cause.`,
  },
  itemsets: {
    charts: [counts, graph],
    sortBy: "count",
    help: "Count is the number of baskets with all of a set's items, and support is their share.",
  },
  changes: {
    charts: [],
    help: "These rows entered or left the answer at the last refresh that found a change.",
    empty: "No row entered or left the answer.",
  },
  trends: {
    charts: [trends],
    help: `A steady set has been frequent throughout. An emerging one has been since the period
      numbered start. A faded one was last frequent in that period.`,
  },
  comparison: {
    charts: [beforeAndAfter],
    help: `"Found in" says in which period a row reached the thresholds. The lower the p value, the
      surer the change. It is not corrected for the number of rows.`,
  },
};

function addSection({ kind, title, heading, notes, columns }, number) {
  const section = document.querySelector("#section").content.firstElementChild.cloneNode(true);
  const find = (selector) => section.querySelector(selector);
  const link = Object.assign(element("a", "", title), { href: `#section-${number}` });
  Object.assign(section, { id: `section-${number}`, className: kind });
  find("h2").textContent = title;
  find(".heading").textContent = heading;
  find(".notes").append(...notes.map((note) => element("li", "", note)));
  document.querySelector("nav").append(link);
  document.querySelector("main").append(section);

  const rows = new Rows(columns), { help, empty = "There are no rows." } = KINDS[kind];
  find(".help").textContent = rows.all.length ? help : empty;
  find("input").hidden = find(".card").hidden = !rows.all.length;
  find("input").placeholder = rows.isRules ? "Search: tea, or by side: tea => milk" : "Search items";
  if (rows.all.length) showRows(section, rows, KINDS[kind]);
}

function showRows(section, rows, { charts, sortBy }) {
  const figures = charts.map((chart) => addFigure(section.querySelector(".figures"), rows, chart));
  const table = new Table(section, rows, (found) => figures.forEach((draw) => draw(found)));
  if (sortBy) table.sort(rows.columns.find(({ name }) => name === sortBy));
  else table.update();
}

JSON.parse(document.querySelector("#data").textContent).forEach(addSection);
