// A matrix of the lift between the top items, from the rows that have exactly two items.

function matrix({ rows, found, plot, section }) {
  const all = found.filter((row) => rows.size(row) === 2 && rows.lift(row) !== null);
  if (!all.length) return null;
  const mostCommon = all.reduce((best, row) => (rows.get("count", row) > rows.get("count", best) ? row : best));
  const segment = rows.segments[mostCommon], pairs = all.filter((row) => rows.segments[row] === segment);
  const items = topItems(rows, pairs, matchMedia("(max-width: 700px)").matches ? 6 : 12);
  const rowOf = new Map(pairs.map((row) => [String(rows.items(row).sort()), row]));
  const grid = items.map((a) => items.map((b) => rowOf.get(String([a, b].sort()))));
  const strongest = Math.max(Math.log(2), ...grid.flat().filter((row) => row !== undefined).map((row) => Math.abs(Math.log(rows.lift(row)))));
  const name = (product) => rows.products.names[product];
  const header = (scope, ...content) => Object.assign(element("th", "", ...content), { scope });
  const columns = items.map((product, at) => Object.assign(header("col", at + 1), { title: name(product) }));
  const lines = items.map((product, at) => {
    const title = header("row", link(address.fresh({ item: rows.products.codes[product] }), "", `${at + 1}. ${name(product)}`));
    return element("tr", "", title, ...grid[at].map((row) => matrixCell(section, row, strongest)));
  });
  plot.replaceChildren(element("table", "", element("thead", "", element("tr", "", element("th", ""), ...columns)), element("tbody", "", ...lines)));
  return {
    title: `Lift between the top items${rows.by.length ? ` in ${segment}` : ""}`,
    caption: `The ${whole(items.length)} items of the most common pairs found. Blue is more often than by chance, and orange less often. A blank pair is not among the ${rows.noun}s found.`,
  };
}

/** The items of the most common pairs, each followed by the partners that it has among them. */
function topItems(rows, pairs, most) {
  const chosen = new Set(), ordered = pairs.toSorted((a, b) => rows.get("count", b) - rows.get("count", a)).map((row) => rows.items(row).sort((a, b) => a - b));
  for (const pair of ordered) if (chosen.size + pair.filter((product) => !chosen.has(product)).length <= most) pair.forEach((product) => chosen.add(product));
  return byNeighbourhood([...chosen], ordered.filter((pair) => pair.every((product) => chosen.has(product))));
}

function matrixCell(section, row, strongest) {
  if (row === undefined) return element("td", "");
  const { rows } = section, lift = rows.lift(row), strength = Math.abs(Math.log(lift)) / strongest;
  const cell = element("td", strength > 0.75 ? "dark" : "", link(section.addressOf(row), "", lift < 10 ? lift.toFixed(1) : whole(lift)));
  cell.style.background = `color-mix(in srgb, ${lift < 1 ? "#b84d1c" : ACCENT} ${Math.round(8 + 92 * strength)}%, white)`;
  cell.title = `${rows.items(row).map((product) => rows.products.names[product]).join(" and ")}: ${counted(rows.get("count", row), "basket")}`;
  return cell;
}
