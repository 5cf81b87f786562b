// Charts with a line for each of the table's first rows. They are plain HTML, so no name is cut.

const MOST_LINES = 15;
const TRENDS = ["emerging", "faded", "steady"];

/** A row's name, and beside it a bar for each of `bars`: a column, and the class of its colour. */
function barLine(rows, row, bars, most) {
  const drawn = bars.map(([column, colour]) => {
    const bar = element("span", `bar ${colour}`);
    bar.style.width = `${(75 * rows.get(column, row)) / most}%`;
    return element("div", "", bar, rows.figure(column, row));
  });
  const segment = rows.by.length ? `${rows.segments[row]}: ` : "";
  return element("li", "", element("span", "name", segment + rows.title(row)), element("div", "", ...drawn));
}

function drawBars(plot, rows, shown, barsOf) {
  const most = Math.max(1e-12, ...shown.flatMap((row) => barsOf(row).map(([column]) => rows.get(column, row))));
  plot.replaceChildren(element("ol", "bars", ...shown.map((row) => barLine(rows, row, barsOf(row), most))));
}

function counts(rows, found, plot) {
  const shown = found.slice(0, MOST_LINES);
  drawBars(plot, rows, shown, () => [["count", "after"]]);
  return { title: "Baskets with each itemset", caption: `${firstOf(shown.length, found.length, "itemset")}.` };
}

function trends(rows, found, plot) {
  const classes = TRENDS.map((trend) => found.filter((row) => rows.get("trend", row) === trend));
  const each = MOST_LINES / TRENDS.length;
  drawBars(plot, rows, classes.flatMap((members) => members.slice(0, each)), (row) => [["support", rows.get("trend", row)]]);
  return {
    title: TRENDS.map((trend, at) => `${whole(classes[at].length)} ${trend}`).join(", "),
    caption: `Support while frequent, of up to ${each} of each in the table's order: emerging in green, faded in orange, steady in grey.`,
  };
}

function beforeAndAfter(rows, found, plot) {
  const shown = found.slice(0, MOST_LINES), measure = rows.isRules ? "confidence" : "support";
  drawBars(plot, rows, shown, () => ["before", "after"].map((when) => [`${measure}_${when}`, when]));
  return { title: `The change in ${measure}`, caption: `${firstOf(shown.length, found.length, rows.noun)}: before in grey, after in blue.` };
}
