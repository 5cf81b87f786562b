// Builds the page, and draws it again whenever the address changes.

const data = JSON.parse(document.querySelector("#data").textContent);
const products = new Products(data.products);
const sections = data.sections.map((section, at) => {
  const isRepeated = data.sections.findIndex(({ kind }) => kind === section.kind) < at;
  return new Section(section, isRepeated ? `${section.kind}${at}` : section.kind, products);
});
const findings = new Findings(sections), productPage = new ProductPage(sections, products);
const menu = new Menu([findings, ...sections]);

/** The parts of the question that all sections share are shown once, at the top. */
function showQuestions() {
  const all = sections.map(({ data }) => data.asked).filter((asked) => Object.keys(asked).length);
  const isCommon = ([term, text]) => sections.length > 1 && !["Thresholds", "Constraint"].includes(term) && all.every((asked) => asked[term] === text);
  const lines = (facts) => facts.map(([term, text]) => element("div", "", element("dt", "", term), element("dd", "", text)));
  document.querySelector("#common").append(...lines(Object.entries(all[0] ?? {}).filter(isCommon)));
  for (const section of sections) section.find(".asked").append(...lines(Object.entries(section.data.asked).filter((fact) => !isCommon(fact))));
}

function draw() {
  const code = address.get("item"), product = code === null ? null : (products.numbers.get(code) ?? -1);
  for (const part of [findings, ...sections]) part.draw(product);
  productPage.draw(code, product);
  menu.draw();
}

document.querySelector("main").append(...sections.map(({ node }) => node));
showQuestions();
address.read();
draw();

addEventListener("hashchange", () => {
  address.read();
  draw();
  menu.focusAfterMove();
});
addEventListener("load", () => {
  sections.forEach((section) => section.drawCharts());
  if (address.get("at")) menu.focusAfterMove();
  addEventListener("scroll", () => menu.followScroll());
});
addEventListener("click", ({ target }) => {
  const clicked = target.closest("a[href^='#']");
  if (clicked) menu.remember(clicked);
});
