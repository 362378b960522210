// Tables that sort and filter.

/** @type {(a: string | number | null, b: string | number | null, direction: number) => number} */
function compareValues(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "number" && typeof b === "number") return (a - b) * direction;
  return `${a}`.localeCompare(`${b}`, "en", { numeric: true }) * direction;
}

/** Keeps the rows that hold every word typed.
 * @type {(table: HTMLElement) => HTMLElement} */
function filterFor(table) {
  const input = document.createElement("input");
  const count = el("span.faint", { role: "status" });
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const rows = [...table.querySelectorAll("tbody tr")];
    for (const row of rows) {
      const text = [...row.children].map((cell) => cell.textContent?.toLowerCase()).join(" ");
      row.toggleAttribute("hidden", !words.every((word) => text.includes(word)));
    }
    const kept = rows.filter((row) => !row.hasAttribute("hidden")).length;
    count.textContent = words.length ? `${kept} of ${rows.length}` : "";
  });
  filled(input, { type: "search", placeholder: "Filter", "aria-label": "Filter the rows" }, []);
  return el("span.filter", {}, count, input);
}

/** @type {<Row>(name: string, columns: Column<Row>[], rows: Row[]) => HTMLElement} */
function sortableTable(name, columns, rows) {
  const lines = rows.map((row) => {
    const cells = columns.map(({ title, isNumber, value, cell }) =>
      el(isNumber ? "td.number" : "td", { "data-title": title },
        cell ? cell(row) : `${value(row) ?? ""}`));
    return { row, node: el("tr", {}, cells) };
  });
  const body = el("tbody", {}, lines.map((line) => line.node));
  const headings = columns.map(({ title, heading, isNumber, value }) => {
    const button = el("button", { type: "button" }, heading ?? title);
    const cell = el(isNumber ? "th.number" : "th", { scope: "col" }, button);
    button.addEventListener("click", () => {
      const direction = cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      lines.sort((a, b) => compareValues(value(a.row), value(b.row), direction));
      body.append(...lines.map((line) => line.node));
    });
    return cell;
  });
  const head = el("thead", {}, el("tr", {}, headings));
  return el("div.card.scrolls", {}, el("table", { "aria-label": name }, head, body));
}
