// The charts that a kind of answer can name. `draw` is given a section's rows and an element to
// draw in, and returns a title and a caption, or null if these rows give no chart.

const CHARTS = {
  scatter: { draw: scatter, className: "plot" },
  graph: { draw: graph, className: "plot" },
  sankey: { draw: sankey, className: "plot sankey" },
  matrix: { draw: matrix, className: "matrix" },
  counts: { draw: counts },
  trends: { draw: trends },
  twoParts: { draw: twoParts },
};

/** Adds a card to the section, and returns the function that draws the chart in it. */
function addChart(section, name) {
  const { draw, className } = CHARTS[name];
  const title = element("h3", ""), caption = element("p", ""), plot = element("div", className);
  const card = element("figure", "card", element("figcaption", "", title, caption), plot);
  section.find(".figures").append(card);
  return () => {
    const { rows, found, listed, data } = section;
    card.hidden = false; // a chart measures its card
    const drawn = draw({ rows, found, listed, data, plot, section, fileName: section.fileName(name) });
    card.hidden = !drawn || !found.length;
    title.textContent = drawn?.title;
    caption.textContent = drawn?.caption;
  };
}
