// The top sequences as a Sankey diagram. Sequences that begin alike share their first nodes, so
// every path from left to right is a real sequence.

function sankey(view) {
  const { rows, listed, plot, data } = view;
  const segment = rows.segments[listed[0]], inSegment = listed.filter((row) => rows.segments[row] === segment);
  const paths = inSegment.filter((row) => rows.steps[row].length > 1), shown = paths.slice(0, plot.clientWidth < 500 ? 8 : 16);
  const nodes = prefixTree(rows, shown, rows.all.filter((row) => rows.segments[row] === segment));
  const linked = nodes.filter(({ parent }) => parent), depth = Math.max(1, ...nodes.map(({ path }) => path.length));
  const room = Math.max(8, Math.floor(plot.clientWidth / Math.max(2, depth) / 7.5));
  const told = ({ path, count, isExact }) => `${path.map((step) => chartText(step, 60)).join(" →<br>")}<br><b>${isExact ? "" : "at least "}${counted(count, data.population)}</b>`;
  const hovertemplate = "%{customdata}<extra></extra>";
  const node = { label: nodes.map(({ path }) => chartText(path.at(-1), room)), customdata: nodes.map(told), hovertemplate, color: ACCENT, thickness: 12, pad: 10, align: "left", line: { width: 0 } };
  const link = { source: linked.map(({ parent }) => parent.index), target: linked.map(({ index }) => index), value: linked.map(({ count }) => count), customdata: linked.map(told), hovertemplate, color: "#17698a30" };
  drawPlot(view, [{ type: "sankey", arrangement: "fixed", node, link }], {});
  const where = rows.by.length ? ` in ${segment}` : "";
  return {
    title: "Paths from step to step",
    caption: `${firstOf(shown.length, paths.length, rows.noun)}${where}. A band's width is the number of ${data.population}s who took its whole path so far. One ${data.population} may take several paths.`,
  };
}

/** A node for each distinct beginning of the `shown` sequences. Its count is that of its own row
 * among `all`, or follows from a longer row's confidence. Otherwise only a lower bound is known. */
function prefixTree(rows, shown, all) {
  const stepsOf = (row) => rows.inSteps(rows.items(row), row), key = (steps) => steps.join(";");
  const nodes = new Map();
  for (const row of shown) {
    let parent = null;
    stepsOf(row).forEach((step, at, steps) => {
      const prefix = key(steps.slice(0, at + 1)), name = step.map((product) => rows.products.names[product]).join(", ");
      if (!nodes.has(prefix)) nodes.set(prefix, { index: nodes.size, parent, path: [...(parent?.path ?? []), name], count: 0 });
      parent = nodes.get(prefix);
      parent.count = Math.max(parent.count, rows.get("count", row));
    });
  }
  for (const row of all) {
    const steps = stepsOf(row), count = rows.get("count", row), confidence = rows.get("confidence", row);
    Object.assign(nodes.get(key(steps)) ?? {}, { count, isExact: true });
    if (confidence) Object.assign(nodes.get(key(steps.slice(0, -1))) ?? {}, { count: Math.round(count / confidence), isExact: true });
  }
  return [...nodes.values()];
}
