// The charts that plotly.js draws: their look, their hover texts, the colours of lift, and the scatter.

const INK = "#1b2733", GREY = "#9aa7b3", GRID = "#edf0f3", ACCENT = "#17698a";
const LIFT_COLOURS = [[0, "#f0c75e"], [0.35, "#5fb89a"], [0.7, "#22789c"], [1, "#2b2a6b"]];
const MOST_POINTS = 2000;
const CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
};

/** Where a finger may be the pointer, a drag scrolls the page and does not zoom a chart. */
function canZoom() {
  return !matchMedia("(any-pointer: coarse), (max-width: 700px)").matches;
}

function drawPlot({ plot, fileName }, traces, layout) {
  const look = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    margin: { l: 16, r: 24, t: 16, b: 16 },
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", bordercolor: GREY, font: { color: INK }, align: "left" },
    showlegend: false,
    dragmode: canZoom() && "zoom",
  };
  Plotly.react(plot, traces, { ...look, ...layout }, { ...CONFIG, displayModeBar: canZoom() && "hover", toImageButtonOptions: { filename: fileName } });
}

function hover(rows, shown) {
  const told = arranged(rows.columns).filter(({ style, main }) => style === "segment" || main !== null);
  const lines = (row) => [
    `<b>${rows.sides.map((side) => chartText(rows.names(side, row), 60)).join(" ⇒ ")}</b>`,
    ...told.map(({ name, header }) => chartText(`${header}: ${rows.figure(name, row)}`)),
  ];
  return { hoverinfo: "text", hovertext: shown.map((row) => lines(row).join("<br>")) };
}

/** A marker's colours, on one logarithmic scale that a search does not move. */
function byLift(rows, shown) {
  const lifts = rows.values.get("lift").filter((lift) => lift > 0 && lift < Infinity);
  const cmin = Math.log(lifts.reduce((a, b) => Math.min(a, b), lifts[0] ?? 1));
  const cmax = Math.max(cmin + 0.1, Math.log(lifts.reduce((a, b) => Math.max(a, b), 0)));
  const tickvals = [0, 1, 2, 3, 4].map((step) => cmin + (step * (cmax - cmin)) / 4);
  const ticktext = tickvals.map((log) => String(Number(Math.exp(log).toPrecision(3))));
  const colorbar = { title: { text: "lift", side: "top" }, tickvals, ticktext, thickness: 10, len: 0.9, outlinewidth: 0 };
  return { color: shown.map((row) => Math.log(rows.get("lift", row))), colorscale: LIFT_COLOURS, cmin, cmax, colorbar };
}

function scatter(view) {
  const { rows, found } = view;
  const size = Math.min(found.length, MOST_POINTS);
  const sample = Array.from({ length: size }, (_, at) => found[Math.floor((at * found.length) / size)]);
  const shown = sample.reverse(); // the table's first are drawn on top
  const [x, y] = ["support", "confidence"].map((measure) => shown.map((row) => rows.get(measure, row)));
  const marker = { ...byLift(rows, shown), size: size > 500 ? 6 : 9, opacity: 0.85, line: { color: "white", width: 0.5 } };
  const axis = (text, more) => ({ title: { text, standoff: 10 }, gridcolor: GRID, zeroline: false, automargin: true, tickformat: ".3~p", ...more });
  const isWide = Math.max(...x) > 20 * Math.min(...x);
  drawPlot(view, [{ mode: "markers", x, y, marker, ...hover(rows, shown) }], {
    xaxis: isWide ? axis("support (logarithmic)", { type: "log", dtick: "D2" }) : axis("support", { type: "linear" }),
    yaxis: axis("confidence"),
  });
  const which = size < found.length ? `An even sample of ${whole(size)} of ${counted(found.length, "rule")}` : firstOf(size, size, "rule");
  return { title: "Support against confidence", caption: `${which}.${canZoom() ? " Drag to zoom, and double-click to go back." : ""}` };
}

// Plotly draws in the screen's pixels. With a viewBox, a wider chart shrinks to fit the paper.
addEventListener("beforeprint", () => {
  for (const svg of document.querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
});
addEventListener("afterprint", () => document.querySelectorAll(".main-svg").forEach((svg) => svg.removeAttribute("viewBox")));
