// What all charts share: a card, a look, hover texts and the colours of lift.

const INK = "#1b2733", GREY = "#9aa7b3", GRID = "#edf0f3", ACCENT = "#17698a";
const LIFT_COLOURS = [[0, "#f0c75e"], [0.35, "#5fb89a"], [0.7, "#22789c"], [1, "#2b2a6b"]];
const HOVERED = /^(count|support|confidence|lift)(_before|_after)?$/;
const CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
};

/** Adds a card, and gives the function that draws `chart` of some rows in it. */
function addFigure(parent, rows, chart) {
  const title = element("h3", ""), caption = element("p", ""), plot = element("div", "plot");
  parent.append(element("figure", "card", element("figcaption", "", title, caption), plot));
  return (found) => {
    const drawn = chart(rows, found, plot);
    title.textContent = drawn.title;
    caption.textContent = found.length ? drawn.caption : "Nothing matches the search.";
    Plotly.react(plot, drawn.traces, { ...look(), ...drawn.layout }, CONFIG);
  };
}

function look() {
  return {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    margin: { l: 16, r: 24, t: 16, b: 16 },
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", bordercolor: GREY, font: { color: INK }, align: "left" },
    showlegend: false,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  };
}

function axis(title, more) {
  return { title: { text: title, standoff: 10 }, gridcolor: GRID, zeroline: false, automargin: true, ...more };
}

/** An axis with a line for each row. Rows go by number, since their names need not differ. */
function rowAxis(rows, shown, details = []) {
  const parts = (row) => [...details.map((column) => rows.get(column, row) ?? "–"), rows.title(row)];
  const ticktext = shown.map((row) => chartText(parts(row).join(": "), 40));
  const range = [Math.max(shown.length, 6) - 0.5, -0.5];
  return axis("", { tickvals: [...shown.keys()], ticktext, range, ticklabelstandoff: 8, fixedrange: true });
}

function hover(rows, shown) {
  const measures = rows.columns.map(({ name }) => name).filter((name) => HOVERED.test(name));
  const lines = (row) => [
    `<b>${chartText(rows.title(row))}</b>`,
    ...rows.texts.map((name) => chartText(`${name}: ${rows.get(name, row) ?? "–"}`)),
    ...measures.map((name) => chartText(`${name.replace("_", " ")}: ${figure(name, rows.get(name, row))}`)),
  ];
  return { hoverinfo: "text", hovertext: shown.map((row) => lines(row).join("<br>")) };
}

/** A marker's colours, on one logarithmic scale that a search does not move. */
function byLift(rows, shown) {
  const logs = rows.values.get("lift").map(Math.log), finite = logs.filter(Number.isFinite);
  const cmin = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
  const cmax = finite.reduce((a, b) => Math.max(a, b), cmin + 0.1);
  const tickvals = [0, 1, 2, 3, 4].map((step) => cmin + (step * (cmax - cmin)) / 4);
  const ticktext = tickvals.map((log) => String(Number(Math.exp(log).toPrecision(3))));
  const colorbar = { title: { text: "lift", side: "right" }, tickvals, ticktext, thickness: 10, len: 0.9, outlinewidth: 0 };
  return { color: shown.map((row) => logs[row]), colorscale: LIFT_COLOURS, cmin, cmax, colorbar };
}

function firstOf(shown, total, noun) {
  if (shown === total) return `${total > 1 ? "All " : ""}${counted(total, noun)}`;
  return `The table's first ${whole(shown)} of ${counted(total, noun)}`;
}
