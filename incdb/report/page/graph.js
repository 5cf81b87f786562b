// The top rules or itemsets as a graph: a dot for each, joined to the names of its items.

const MOST_DOTS = 24, LINE = 18, CHARACTER_WIDTH = 7.5, LINE_HEIGHT = 15;
const PIXELS_PER_CHARACTER = 550;

function graph(view) {
  const { rows, listed, found, plot } = view;
  const [width, height] = [plot.clientWidth, plot.clientHeight];
  const shown = topRows(rows, listed, (width * height) / PIXELS_PER_CHARACTER);
  const { names, dots, links } = network(rows, shown);
  arrange([...names, ...dots], links, width, height);
  const hidden = (size) => ({ visible: false, range: [-size / 2, size / 2] });
  const traces = [linkTrace(rows, links), dotTrace(rows, shown, dots), nameTrace(names)];
  drawPlot(view, traces, { xaxis: hidden(width), yaxis: hidden(height), margin: { l: 0, r: 0, t: 0, b: 0 } });
  const which = `${whole(shown.length)} of ${counted(found.length, rows.noun)}, from the table's top`;
  return {
    title: rows.isRules ? "Graph of the top rules" : "Items that go together",
    caption: rows.isRules
      ? `${which}, one for each set of items. Size is support.`
      : `${which}, of two or more items. Size is support.`,
  };
}

/** The first rows whose names fit in `room` characters, and only one for each set of items. */
function topRows(rows, found, room) {
  const bySet = new Map(), named = new Set();
  for (const row of found) {
    const items = rows.items(row);
    const key = items.sort().join();
    if (items.length < 2 || bySet.has(key)) continue;
    for (const product of items) {
      if (!named.has(product)) room -= 4 + Math.min(rows.products.names[product].length, 2 * LINE);
      named.add(product);
    }
    if (bySet.size === MOST_DOTS || (bySet.size && room < 0)) break;
    bySet.set(key, row);
  }
  return [...bySet.values()];
}

function network(rows, shown) {
  const names = new Map(), links = [];
  const dots = shown.map((row) => {
    const dot = { width: 20, height: 20 };
    for (const side of rows.sides) {
      for (const product of rows.get(side, row)) {
        if (!names.has(product)) names.set(product, label(rows.products.names[product]));
        links.push(side === "rhs" ? [dot, names.get(product)] : [names.get(product), dot]);
      }
    }
    return dot;
  });
  return { names: [...names.values()], dots, links };
}

/** A name on one line, or broken at a space near its middle. */
function label(name) {
  const middle = name.length > LINE ? name.lastIndexOf(" ", Math.min(LINE, name.length / 2 + 3)) : -1;
  const lines = middle > 0 ? [name.slice(0, middle), name.slice(middle + 1)] : [name];
  const longest = Math.min(LINE + 4, Math.max(...lines.map((line) => line.length)));
  const text = lines.map((line) => chartText(line, LINE + 4)).join("<br>");
  return { name, text, width: CHARACTER_WIDTH * longest + 8, height: LINE_HEIGHT * lines.length + 6 };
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
    text: names.map(({ text }) => text),
    textfont: { shadow: "0 0 2px white, 0 0 2px white, 0 0 3px white, 0 0 4px white" },
    hoverinfo: "text",
    hovertext: names.map(({ name }) => chartText(name)),
  };
}
