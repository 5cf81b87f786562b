// Values as people read them. Data enters the page only as text nodes, or through `chartText`.

const MISSING = "–";
const FIGURES = {
  count: (value) => whole(value),
  rank: (value) => whole(value),
  amount: (value) => value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 1000 ? 1 : 0 }),
  money: (value) => value.toLocaleString("en", { minimumFractionDigits: Number.isInteger(value) ? 0 : 2, maximumFractionDigits: 2 }),
  signed: (value) => signed(value, whole(Math.abs(value))),
  share: (value) => (value ? `${decimal(100 * value, value < 0.1 ? 2 : 1)}%` : "0%"),
  points: (value) => signed(value, decimal(Math.abs(100 * value), 1)),
  ratio: (value) => (Math.abs(value) >= 1000 ? whole(value) : decimal(value, 2)),
  p: (value) => (value < 0.001 ? "< 0.001" : value.toFixed(3)),
};

/** A change whose q value is above this is put down to chance. */
const MAX_Q_VALUE = 0.05;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function link(href, className, ...children) {
  return Object.assign(element("a", className, ...children), { href });
}

/** Plotly reads some HTML in every text that it draws. */
function chartText(text, longest = 90) {
  const characters = [...text];
  const cut = characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : text;
  return cut.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Text as a search sees it: without case, accents, apostrophes, quotation marks or commas. */
function folded(text) {
  return text.replace(/['`´ʼ‘’‚‛′"“”„‟″«»‹›,]/g, "").normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

/** Texts or nodes, with the separators of "a, b and c" between them. */
function withAnd(parts) {
  return parts.flatMap((part, at) => (at ? [at < parts.length - 1 ? ", " : " and ", part] : [part]));
}

function whole(number) {
  return Math.round(number).toLocaleString("en");
}

function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function firstOf(shown, total, noun) {
  if (shown === total) return `${total > 1 ? "All " : ""}${counted(total, noun)}`;
  return `The table's first ${whole(shown)} of ${counted(total, noun)}`;
}

function figure(style, value) {
  if (value === null) return MISSING;
  if (style === "time") return value.replace(/ 00:00:00$/, "").replace(/( \d\d:\d\d):00$/, "$1");
  if (style === "series") return seriesInWords(value);
  if (!(style in FIGURES)) return value;
  return Number.isFinite(value) ? FIGURES[style](value) : value > 0 ? "∞" : "−∞";
}

function seriesInWords(shares) {
  const last = figure("share", shares.at(-1)), earlier = shares.slice(0, -1).filter((share) => share !== null);
  if (!earlier.length) return last;
  const range = new Set([Math.min(...earlier), Math.max(...earlier)].map(FIGURES.share));
  return `${last} in the last period, against ${[...range].join(" to ")} before`;
}

function signed(value, size) {
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

/** A small value keeps two digits. */
function decimal(value, places) {
  const isSmall = value !== 0 && Math.abs(value) < 0.1;
  return isSmall ? value.toLocaleString("en", { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }) : value.toFixed(places);
}
