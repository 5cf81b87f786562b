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

function counts({ rows, found, plot }) {
  const shown = found.slice(0, MOST_LINES);
  drawBars(plot, rows, shown, () => [["count", "blue"]]);
  return { title: "Baskets with each itemset", caption: `${firstOf(shown.length, found.length, "itemset")}.` };
}

function trends({ rows, listed, plot }) {
  const classes = TRENDS.map((trend) => listed.filter((row) => rows.get("trend", row) === trend));
  const each = MOST_LINES / TRENDS.length;
  drawBars(plot, rows, classes.flatMap((members) => members.slice(0, each)), (row) => [["support", rows.get("trend", row)]]);
  return {
    title: TRENDS.map((trend, at) => `${whole(classes[at].length)} ${trend}`).join(", "),
    caption: `Support while frequent, of up to ${each} of each in the table's order: emerging in green, faded in orange, steady in grey.`,
  };
}

/** Before against after, or the rest against the group. */
function twoParts({ rows, listed, plot, data }) {
  const shown = listed.slice(0, MOST_LINES), measure = rows.isRules ? "confidence" : "support";
  const [[first, firstName], [second, secondName]] = Object.entries(data.parts);
  drawBars(plot, rows, shown, () => [[`${measure}_${first}`, "grey"], [`${measure}_${second}`, "blue"]]);
  return { title: `The difference in ${measure}`, caption: `${firstOf(shown.length, listed.length, rows.noun)}: ${firstName} in grey, ${secondName} in blue.` };
}

/** A small chart for a table's cell, with a bar for each period. A partial last period is hollow. */
function seriesChart(shares, isPartial) {
  const most = Math.max(1e-12, ...shares);
  const bars = shares.map((share, period) => {
    const bar = element("i", isPartial && period === shares.length - 1 ? "partial" : "");
    bar.style.height = `${(100 * share) / most}%`;
    bar.title = `period ${period}: ${figure("share", share)}`;
    return bar;
  });
  const chart = element("span", shares.length > 24 ? "series dense" : "series", ...bars);
  return Object.assign(chart, { role: "img", ariaLabel: shares.map((share) => figure("share", share)).join(", ") });
}
