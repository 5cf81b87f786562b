// The top of a product's page: its number of baskets, its best partners, and the sections without it.

const MOST_PARTNERS = 5;

class ProductPage {
  constructor(sections, products) {
    Object.assign(this, { sections, products, node: document.querySelector("#product"), reportTitle: document.title });
  }

  find(selector) {
    return this.node.querySelector(selector);
  }

  /** The sections must be drawn first, because their `matching` rows are read here. */
  draw(code, product) {
    const name = this.products.names[product] ?? code;
    this.node.hidden = code === null;
    document.title = code === null ? this.reportTitle : `${name} · ${this.reportTitle}`;
    if (code === null) return;
    this.find("a").href = address.fresh({});
    this.find("h2").replaceChildren(name, ...(name === code ? [] : [element("small", "", code)]));
    const segment = address.get("segment");
    const sources = this.sections.filter(({ data, matching }) => data.is_same_basket && matching?.length).map((section) => {
      const { rows } = section, inSegment = rows.by.length && segment !== null;
      return { ...section, segment: inSegment ? segment : null, matching: section.matching.filter((row) => !inSegment || rows.segments[row] === segment) };
    }).filter(({ matching }) => matching.length);
    // With a segment chosen, the sections that have segments are preferred, and otherwise the others.
    const isFitting = ({ rows }) => rows.by.length > 0 === (segment !== null);
    const fitting = sources.some(isFitting) ? sources.filter(isFitting) : sources;
    const baskets = fitting.map((source) => basketsWith(product, source)).sort((a, b) => b.isExact - a.isExact || b.count - a.count)[0];
    this.find(".baskets").textContent = product === -1 ? "No row of this report has a product with this code." : baskets ? basketsInWords(baskets) : "";
    this.showPartners(product, fitting.find(({ data }) => data.rank_column) ?? fitting[0]);
    this.showAbsent();
  }

  showPartners(product, source) {
    const partners = source ? bestPartners(product, source) : [], { rows } = source ?? {};
    const own = source && basketsWith(product, source);
    this.find(".partners").hidden = !partners.length;
    this.find(".partners ol").replaceChildren(...partners.map(({ partner, row }) => {
      const isPair = rows.size(row) === 2, count = rows.get("count", row), isOneSegment = !rows.by.length || source.segment !== null;
      const figures = [
        `${isPair ? "" : "at least "}${counted(count, "basket")} together${isOneSegment ? "" : ` in ${rows.segments[row]}`}`,
        isPair && isOneSegment && own.isExact && `${figure("share", count / own.count)} of its baskets`,
        isPair && rows.lift(row) !== null && `${figure("amount", rows.lift(row))} times as many as by chance`,
      ];
      return element("li", "", this.products.chip(partner), element("span", "", figures.filter(Boolean).join(", ")));
    }));
  }

  showAbsent() {
    const absent = this.sections.filter(({ node }) => node.hidden);
    this.find(".absent").hidden = !absent.length;
    this.find(".absent summary").textContent = `Not in: ${absent.map(({ data }) => data.title).join(", ")}`;
    const why = (section) => `No ${section.data.noun} here has this product. ${section.whyMissing()}`;
    this.find(".absent dl").replaceChildren(...absent.flatMap((section) => [element("dt", "", section.data.title), element("dd", "", why(section))]));
  }
}

/** The number of baskets with the product. It is exact if, in every segment, a row counts the
 * product alone. Otherwise it is a lower bound. */
function basketsWith(product, { rows, data, matching, segment }) {
  const counts = new Map(), exact = new Set();
  for (const row of matching) {
    const name = rows.segments[row];
    rows.sides.forEach((side, at) => {
      const items = rows.get(side, row), count = sideCount(rows, row, at);
      if (!items.includes(product)) return;
      counts.set(name, Math.max(counts.get(name) ?? 0, count ?? rows.get("count", row)));
      // A row that is measured since its launch may not count the product's earlier baskets.
      if (items.length === 1 && count !== null && !rows.values.has("launch")) exact.add(name);
    });
  }
  const isPooled = rows.by.length && segment === null;
  const isExact = exact.size === (isPooled ? data.segments.length : 1);
  const total = segment === null ? data.baskets : data.segments.find(([name]) => name === segment)?.[1];
  return { count: [...counts.values()].reduce((a, b) => a + b), isExact, total, segment };
}

/** The number of baskets with a row's first or second side, or null if the row does not tell. */
function sideCount(rows, row, at) {
  if (!rows.isRules) return rows.get("count", row);
  return at ? rows.get("rhs_count", row) : Math.round(rows.get("count", row) / rows.get("confidence", row));
}

function basketsInWords({ count, isExact, total, segment }) {
  const share = isExact && Number.isFinite(total) ? `, or ${figure("share", count / total)} of ${whole(total)}` : "";
  return `In ${isExact ? "" : "at least "}${counted(count, "basket")}${segment === null ? "" : ` in ${segment}`}${share}.`;
}

/** By the answer's own ranking if it has one, and otherwise by the number of baskets together. */
function bestPartners(product, { rows, data, matching }) {
  const ranked = data.rank_column ? matching.filter((row) => rows.items(row)[0] === product) : [];
  const byRank = (a, b) => rows.get(data.rank_column, a) - rows.get(data.rank_column, b);
  const byCount = (a, b) => rows.get("count", b) - rows.get("count", a) || rows.size(a) - rows.size(b);
  const partners = new Map();
  for (const row of ranked.length ? ranked.toSorted((a, b) => byRank(a, b) || byCount(a, b)) : matching.toSorted(byCount)) {
    for (const partner of rows.items(row)) if (partner !== product && !partners.has(partner)) partners.set(partner, { partner, row });
  }
  return [...partners.values()].slice(0, MOST_PARTNERS);
}
