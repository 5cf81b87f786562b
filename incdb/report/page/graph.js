// The top rules or itemsets as a graph: a dot for each, joined to the names of its items.

const MOST_DOTS = 24, MOST_NAMES = 30;

function graph(rows, found, plot) {
  const shown = topRows(rows, found), { names, dots, links } = network(rows, shown);
  const [width, height] = [plot.clientWidth, plot.clientHeight];
  arrange([...names, ...dots], links, width, height);
  const hidden = (size) => ({ visible: false, range: [-size / 2, size / 2] });
  const which = `${whole(shown.length)} of ${counted(found.length, rows.noun)}, from the table's top`;
  return {
    title: rows.isRules ? "Graph of the top rules" : "Items that go together",
    caption: rows.isRules
      ? `${which}, one for each set of items. Larger dots are more frequent.`
      : `${which}, of two or more items. Larger dots are more frequent.`,
    traces: [linkTrace(rows, links), dotTrace(rows, shown, dots), nameTrace(names)],
    layout: { xaxis: hidden(width), yaxis: hidden(height), margin: { l: 0, r: 0, t: 0, b: 0 } },
  };
}

/** Rules over the same items would only repeat each other's lines. */
function topRows(rows, found) {
  const bySet = new Map(), names = new Set();
  for (const row of found) {
    const codes = rows.sides.flatMap((side) => rows.get(side, row)).sort();
    const key = JSON.stringify(codes);
    if (codes.length < 2 || bySet.has(key)) continue;
    codes.forEach((code) => names.add(code));
    if (bySet.size === MOST_DOTS || (bySet.size && names.size > MOST_NAMES)) break;
    bySet.set(key, row);
  }
  return [...bySet.values()];
}

function network(rows, shown) {
  const names = new Map(), links = [];
  const dots = shown.map((row) => {
    const dot = {};
    for (const side of rows.sides) {
      for (const { code, name } of rows.items(side, row)) {
        if (!names.has(code)) names.set(code, { name });
        links.push(side === "rhs" ? [dot, names.get(code)] : [names.get(code), dot]);
      }
    }
    return dot;
  });
  return { names: [...names.values()], dots, links };
}

function places(nodes) {
  return { x: nodes.map((node) => node?.x ?? null), y: nodes.map((node) => node?.y ?? null) };
}

function linkTrace(rows, links) {
  const size = links.flatMap(() => [0, rows.isRules ? 8 : 0, 0]);
  const marker = { symbol: "arrow", angleref: "previous", standoff: 7, size, color: GREY, opacity: 1, line: { width: 0 } };
  const ends = places(links.flatMap((link) => [...link, null]));
  return { ...ends, mode: "lines+markers", line: { color: "#c9d2da", width: 1 }, marker, hoverinfo: "skip" };
}

function dotTrace(rows, shown, dots) {
  const baskets = shown.map((row) => rows.get("count", row));
  const size = baskets.map((count) => 7 + 9 * Math.sqrt(count / Math.max(1, ...baskets)));
  const colours = rows.isRules ? byLift(rows, shown) : { color: ACCENT };
  const marker = { ...colours, showscale: false, size, opacity: 1, line: { color: "white", width: 1 } };
  return { ...places(dots), mode: "markers", marker, ...hover(rows, shown) };
}

function nameTrace(names) {
  return {
    ...places(names),
    mode: "text",
    text: names.map(({ name }) => chartText(name, 20)),
    textfont: { shadow: "0 0 2px white, 0 0 2px white, 0 0 3px white, 0 0 4px white" },
    hoverinfo: "text",
    hovertext: names.map(({ name }) => chartText(name)),
  };
}
