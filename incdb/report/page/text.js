// Values as people read them. Data enters the page only as text nodes, or through `chartText`.

const SHARE = /^(support|confidence)(_before|_after)?$|^(antecedent|consequent) support$/;
const COUNT = /^(lhs_|rhs_)?count(_before|_after)?$/;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Plotly reads some HTML in every text that it draws. */
function chartText(text, longest = 90) {
  const signs = [...text];
  const cut = signs.length > longest ? `${signs.slice(0, longest - 1).join("")}…` : text;
  return cut.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function whole(number) {
  return number.toLocaleString("en");
}

function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function figure(column, value) {
  if (value === null) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  if (COUNT.test(column) || Math.abs(value) >= 1000) return whole(Math.round(value));
  if (SHARE.test(column)) return `${decimal(100 * value, value < 0.1 ? 2 : 1)}%`;
  return decimal(value, 2);
}

function decimal(value, places) {
  const size = Math.abs(value);
  if (size === 0 || size >= 0.1) return value.toFixed(places);
  return size < 0.0001 ? value.toExponential(1) : value.toPrecision(2);
}
