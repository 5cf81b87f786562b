// Builds the page, and draws it again whenever the address changes.

const data = JSON.parse(document.querySelector("#data").textContent);
const products = new Products(data.products);
const productPage = document.querySelector("#product"), reportTitle = document.title;

const sections = data.sections.map((section, at) => {
  const isRepeated = data.sections.findIndex(({ kind }) => kind === section.kind) < at;
  return new Section(section, isRepeated ? `${section.kind}${at}` : section.kind, products);
});
const links = sections.map(({ data }) => link("#", "", data.title));

/** What all sections were asked is said once, at the top, and the rest in each section. */
function showQuestions() {
  const all = sections.map(({ data }) => data.asked).filter((asked) => Object.keys(asked).length);
  const isCommon = ([term, text]) => sections.length > 1 && !["Thresholds", "Constraint"].includes(term) && all.every((asked) => asked[term] === text);
  const lines = (facts) => facts.map(([term, text]) => element("div", "", element("dt", "", term), element("dd", "", text)));
  document.querySelector("#common").append(...lines(Object.entries(all[0] ?? {}).filter(isCommon)));
  for (const section of sections) section.find(".asked").append(...lines(Object.entries(section.data.asked).filter((fact) => !isCommon(fact))));
}

function draw() {
  const code = address.get("item"), product = code === null ? null : (products.numbers.get(code) ?? -1);
  const name = products.names[product] ?? code;
  productPage.hidden = code === null;
  productPage.querySelector("a").href = address.of(null);
  productPage.querySelector("h2").replaceChildren(name ?? "", ...(name === code ? [] : [element("small", "", code)]));
  productPage.querySelector("p").textContent = product === -1 ? "No row of this report has a product with this code." : "";
  document.title = code === null ? reportTitle : `${name} · ${reportTitle}`;
  sections.forEach((section, at) => {
    section.draw(product);
    links[at].href = address.with({ at: section.id });
  });
}

/** After a move through the history, the focus goes to the link that led away, or to a heading. */
function focusAfterMove() {
  const left = document.querySelectorAll("a[href]")[history.state?.link];
  const section = sections.find(({ id }) => id === address.get("at"));
  if (left?.checkVisibility()) return left.focus();
  const heading = section?.find("h2") ?? (productPage.hidden ? document.querySelector("h1") : productPage.querySelector("h2"));
  heading.focus({ preventScroll: true });
  (section?.node ?? document.body).scrollIntoView();
}

function follow() {
  address.read();
  draw();
  focusAfterMove();
}

document.querySelector("nav").append(...links);
document.querySelector("main").append(...sections.map(({ node }) => node));
showQuestions();
address.read();
draw();

addEventListener("hashchange", follow);
addEventListener("load", () => {
  sections.forEach((section) => section.drawCharts());
  if (address.get("at")) focusAfterMove();
});
addEventListener("click", ({ target }) => {
  const clicked = target.closest("a[href^='#']");
  if (!clicked) return;
  const isHere = clicked.hash === location.hash; // which is no move, so nothing else would happen
  history.replaceState(isHere ? null : { link: [...document.querySelectorAll("a[href]")].indexOf(clicked) }, "");
  if (isHere) focusAfterMove();
});
