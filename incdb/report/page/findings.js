// The top of the report: a few rows of each section in sentences, each with a link to its rows.

const MOST_NAMED = 2;
/** A row in fewer baskets has a high lift too easily. It is chosen only if no row has this many. */
const RELIABLE_COUNT = 10;

class Findings {
  constructor(sections) {
    Object.assign(this, { sections, id: "findings", data: { title: "Findings" }, node: document.querySelector("#findings") });
  }

  draw(product) {
    const segment = address.get("segment"), cards = this.node.querySelector(".cards");
    if (product === null && segment !== this.segment) {
      // A failed refresh puts the other findings in doubt, so it comes first.
      const hasFailed = ({ data }) => data.kind === "changes" && data.caveat !== null;
      cards.replaceChildren(...this.sections.toSorted((a, b) => hasFailed(b) - hasFailed(a)).flatMap((section) => this.cardsOf(section, segment)));
      this.segment = segment;
    }
    this.node.hidden = product !== null || !cards.children.length;
  }

  cardsOf(section, segment) {
    const { data } = section, [subject] = this.sections;
    if (data.summary) return [summaryCard(section, segment)];
    const repeatsSubject = section !== subject && data.is_same_basket && subject.data.is_same_basket && subject.table;
    if (repeatsSubject) return [];
    return data.findings.slice(0, section === subject ? undefined : 1).flatMap((finding) => rowsCard(section, finding, segment));
  }
}

function findingCard(title, lines, caveat, footnotes = []) {
  const notes = [caveat && element("p", "notes", caveat), ...footnotes.map((note) => note && element("p", "help", note))].filter(Boolean);
  return element("div", "finding card", element("h3", "", title), element("ul", "", ...lines.map((line) => element("li", "", ...line))), ...notes);
}

function linkToSection(section) {
  return link(address.fresh({ at: section.id }), "", section.table ? `See the ${section.data.noun}s` : "See the section");
}

/** A section's own summary, with examples from its lists of products and from its rows. */
function summaryCard(section, segment) {
  const { data, rows: { products } } = section;
  const lists = Object.entries(data.products).map(([title, codes]) => {
    const names = codes.slice(0, MOST_NAMED).map((code) => element("strong", "", products.names[products.numbers.get(code)]));
    return [`${title}: `, ...withAnd(codes.length > MOST_NAMED ? [...names, `${whole(codes.length - MOST_NAMED)} more`] : names), "."];
  });
  const examples = data.findings.flatMap((finding) => sentences(section, finding, candidatesFor(section.rows, finding, segment)));
  return findingCard(data.title, [[`${data.summary} `, linkToSection(section)], ...lists, ...examples], data.caveat);
}

/** A list with the finding's card, or an empty list if there is nothing to say. */
function rowsCard(section, finding, segment) {
  const { rows, data } = section, candidates = candidatesFor(rows, finding, segment);
  const reliable = finding.largest === "lift" ? candidates.filter((row) => rows.get("count", row) >= RELIABLE_COUNT) : candidates;
  const lines = sentences(section, finding, reliable.length ? reliable : candidates);
  if (!lines.length && finding.is_tested) lines.push(["Nothing here differs by more than chance explains. ", linkToSection(section)]);
  const footnotes = [
    ...["Before", "After", "Group", "Rest"].map((topic) => data.asked[topic] && `${topic}: ${data.asked[topic]}`),
    reliable.length && reliable.length < candidates.length ? `Among those in at least ${RELIABLE_COUNT} ${data.population}s.` : null,
    data.cut && `Only the ${rows.noun}s that this report holds were considered.`,
  ];
  return lines.length ? [findingCard(finding.title, lines, data.caveat, footnotes)] : [];
}

function candidatesFor(rows, { sentence, largest, only, min_items, max_items, is_tested }, segment) {
  const tests = [
    (row) => rows.size(row) >= min_items && rows.size(row) <= (max_items ?? Infinity),
    segment !== null && rows.by.length && ((row) => rows.segments[row] === segment),
    only && ((row) => rows.get(only[0], row) === only[1]),
    is_tested && ((row) => !rows.isByChance(row)),
    sentence.includes("{lift}") && ((row) => rows.lift(row) > (largest === "lift" ? 1 : 0)),
  ];
  return tests.filter(Boolean).reduce((kept, test) => kept.filter(test), rows.all);
}

function sentences(section, finding, candidates) {
  return distinctRows(section.rows, candidates, finding).map((row) => sentence(section, finding.sentence, row));
}

/** The best rows that have no item in common. Of equally good rules, the most confident is best. */
function distinctRows(rows, candidates, { largest, most }) {
  const score = (row) => (largest === null ? 0 : Math.abs(largest === "lift" ? rows.lift(row) : rows.get(largest, row)));
  const isBetter = (a, b) => (score(a) - score(b) || (largest === null ? 0 : rows.get("confidence", a) - rows.get("confidence", b))) > 0;
  const chosen = [];
  while (candidates.length && chosen.length < most) {
    const best = candidates.reduce((best, row) => (isBetter(row, best) ? row : best)), items = rows.items(best);
    chosen.push(best);
    candidates = candidates.filter((row) => !rows.sides.some((side) => rows.get(side, row).some((product) => items.includes(product))));
  }
  return chosen;
}

function sentence(section, template, row) {
  const { rows } = section;
  const value = (column) => {
    if (column === "row") return rows.sides.flatMap((side, at) => [at ? " ⇒ " : "", ...value(side)]);
    if (column === "lift") return figure(rows.lift(row) < 10 ? "amount" : "count", rows.lift(row));
    if (!rows.sides.includes(column)) return rows.figure(column, row);
    const names = rows.get(column, row).map((product) => element("strong", "", rows.products.names[product]));
    return rows.inSteps(names, row).flatMap((step, at) => [at ? ", then " : "", ...withAnd(step)]);
  };
  const parts = template.split(/\{(\w+)\}/).flatMap((part, at) => (at % 2 ? value(part) : part));
  return [rows.by.length ? `${rows.segments[row]}: ` : "", ...parts, " ", link(section.addressOf(row), "", "See the rows")];
}
