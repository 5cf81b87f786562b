// The rows found, as a CSV file for a spreadsheet.

/** What a spreadsheet would run as a formula, also in its full-width form. */
const FORMULA = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

function csvText(text) {
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Each column of the file, as its name and the function that gives a row's field. */
function csvColumns(rows) {
  const { codes, names } = rows.products, hasLabels = codes.some((code, at) => code !== names[at]);
  return rows.columns.flatMap(({ name, style, values }) => {
    if (style in FIGURES) return [[name, (row) => values[row] ?? ""]];
    if (style === "series") return [[name, (row) => csvText(values[row].join(", "))]];
    if (style !== "items") return [[name, (row) => (values[row] === null ? "" : csvText(values[row]))]];
    const items = [name, (row) => csvText(rows.inSteps(values[row], row).map((step) => step.join(", ")).join(" → "))];
    return hasLabels ? [items, [`${name}_labels`, (row) => csvText(rows.names(name, row))]] : [items];
  });
}

/** A name for a downloaded file, without the characters that file systems refuse. */
function fileName(parts) {
  const clean = (part) => part.replace(/=>|->|⇒|→/g, " to ").replace(/[\\/:*?"<>|\s\p{C}]+/gu, " ").trim();
  return [...parts.filter(Boolean).map(clean).join(" - ")].slice(0, 120).join("");
}

function download(rows, found, name) {
  const columns = csvColumns(rows);
  const lines = [columns.map(([name]) => csvText(name)), ...found.map((row) => columns.map(([, field]) => field(row)))];
  const byteOrderMark = "\ufeff"; // without it Excel does not read UTF-8
  const file = new Blob([byteOrderMark, lines.map((fields) => `${fields.join(",")}\r\n`).join("")], { type: "text/csv" });
  const url = URL.createObjectURL(file);
  Object.assign(link(url, ""), { download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
