// Each chart takes the rows that the table has found, and says which of them it shows.

const MOST_POINTS = 2000, MOST_LINES = 15;
const TREND_COLOURS = { emerging: "#2a9d74", faded: "#d9703f", steady: GREY };

function scatter(rows, found) {
  const size = Math.min(found.length, MOST_POINTS);
  const sample = Array.from({ length: size }, (_, at) => found[Math.floor((at * found.length) / size)]);
  const shown = sample.reverse(); // the table's first are drawn on top
  const x = shown.map((row) => rows.get("support", row));
  const isWide = Math.max(...x) > 20 * Math.min(...x);
  const marker = { ...byLift(rows, shown), size: size > 500 ? 6 : 9, opacity: 0.85, line: { color: "white", width: 0.5 } };
  const which = size < found.length ? `An even sample of ${whole(size)} of ${counted(found.length, "rule")}` : firstOf(size, size, "rule");
  return {
    title: "Support against confidence",
    caption: `${which}. Drag to zoom, and double-click to go back.`,
    traces: [{ mode: "markers", x, y: shown.map((row) => rows.get("confidence", row)), marker, ...hover(rows, shown) }],
    layout: {
      xaxis: isWide
        ? axis("support (logarithmic)", { type: "log", dtick: "D2", tickformat: ".3~p" })
        : axis("support", { type: "linear", tickformat: ".3~p" }),
      yaxis: axis("confidence", { tickformat: ".3~p" }),
    },
  };
}

function bars(rows, shown, measure, color) {
  const x = shown.map((row) => rows.get(measure, row));
  const text = x.map((value) => figure(measure, value));
  const labels = { text, textposition: "outside", cliponaxis: false };
  return { type: "bar", orientation: "h", x, y: [...shown.keys()], marker: { color }, ...labels, ...hover(rows, shown) };
}

function counts(rows, found) {
  const shown = found.slice(0, MOST_LINES);
  return {
    title: "Baskets with each itemset",
    caption: `${firstOf(shown.length, found.length, "itemset")}.`,
    traces: [bars(rows, shown, "count", ACCENT)],
    layout: { xaxis: axis("baskets"), yaxis: { ...rowAxis(rows, shown, rows.texts), showgrid: false } },
  };
}

function trends(rows, found) {
  const classes = Object.keys(TREND_COLOURS).map((trend) => [trend, found.filter((row) => rows.get("trend", row) === trend)]);
  const each = MOST_LINES / classes.length;
  const shown = classes.flatMap(([, members]) => members.slice(0, each));
  const traces = classes.map(([name, members]) => ({
    ...bars(rows, members.slice(0, each), "support", TREND_COLOURS[name]),
    y: members.slice(0, each).map((row) => shown.indexOf(row)),
    name,
  }));
  return {
    title: classes.map(([trend, members]) => `${whole(members.length)} ${trend}`).join(", "),
    caption: `Up to ${each} of each, in the table's order.`,
    traces,
    layout: {
      xaxis: axis("support while frequent", { tickformat: ".3~p" }),
      yaxis: { ...rowAxis(rows, shown), showgrid: false },
      barmode: "overlay",
      showlegend: true,
    },
  };
}

function beforeAndAfter(rows, found) {
  const shown = found.slice(0, MOST_LINES), measure = rows.isRules ? "confidence" : "support";
  const [before, after] = ["before", "after"].map((when) => shown.map((row) => rows.get(`${measure}_${when}`, row)));
  const y = [...shown.keys()];
  const dots = (name, x, color) => ({ name, x, y, mode: "markers", marker: { color, size: 11 }, ...hover(rows, shown) });
  const links = { x: y.flatMap((at) => [before[at], after[at], null]), y: y.flatMap((at) => [at, at, null]) };
  return {
    title: `The change in ${measure}`,
    caption: `${firstOf(shown.length, found.length, rows.noun)}.`,
    traces: [
      { ...links, mode: "lines", line: { color: "#c9d2da", width: 3 }, hoverinfo: "skip", showlegend: false },
      dots("before", before, GREY),
      dots("after", after, ACCENT),
    ],
    layout: { xaxis: axis(measure, { tickformat: ".3~p" }), yaxis: rowAxis(rows, shown), showlegend: true },
  };
}
