// Who is fastest, and by how much.

/** @type {(kase: Case) => Timed | null} */
function winnerOf({ ranked }) {
  return ranked.find((result) => result.is_fastest) ?? null;
}

/** Over the runner-up.
 * @type {(kase: Case) => number | null} */
function leadOf({ ranked }) {
  return ranked.length > 1 ? ranked[1].median_s / ranked[0].median_s : null;
}

/** @type {(cases: Case[]) => string} */
function winnersText(cases) {
  const contests = cases.filter((kase) => kase.ranked.length > 1);
  const wins = groupBy(contests.filter(winnerOf), (kase) => kase.ranked[0].impl);
  if (!wins.length) return contests.length ? "No implementation is clearly fastest." : "";
  const [most, ...others] = wins.sort((a, b) => b.length - a.length);
  const leads = most.map((kase) => leadOf(kase) ?? 1).sort((a, b) => a - b);
  const range = [...new Set([leads[0], leads[leads.length - 1]].map(times))].join(" to ");
  const where = contests.length > 1 ? ` in ${most.length} of ${contests.length} cases` : "";
  const rest = others.map((won) => `; ${won[0].ranked[0].impl} in ${won.length}`).join("");
  return `${most[0].ranked[0].impl} is fastest${where}, by ${range} over the next${rest}.`;
}

/** An empty `baseline` means the slowest.
 * @type {(result: Result, baseline: string) => number | null} */
function speedUp(result, baseline) {
  const { ranked } = result.case;
  const base = baseline ? ranked.find((one) => one.impl === baseline) : ranked.at(-1);
  return base && isTimed(result) ? base.median_s / result.median_s : null;
}

/** @type {(result: Result, baseline: string) => HTMLElement} */
function matrixCell(result, baseline) {
  const name = el("span.narrow-only", {}, implName(result.impl));
  if (!isTimed(result)) {
    const status = hasFailed(result) ? statusBadge(result) : el("span.faint", {}, result.status);
    return el("div.cell", { "data-tip": `${tipHead(result)}\n${result.message}` }, name, status);
  }
  const ratio = speedUp(result, baseline);
  const tip = `${tipHead(result)}\n${medianText(result)}\n${rateText(result)}`;
  return el(winnerOf(result.case) === result ? "div.cell.winner" : "div.cell",
    { "data-tip": tip, style: colourOf(result.impl) }, name,
    el("strong", {}, ratio === null ? "–" : times(ratio)),
    el("small", {}, seconds(result.median_s)), termsNote(result));
}

/** @type {(kase: Case) => Child} */
function leadCell(kase) {
  const [first, second] = kase.ranked;
  if (!second) return "";
  if (!winnerOf(kase)) {
    const tied = kase.ranked.filter((result) => result.is_tied).map((result) => result.impl);
    return ["a tie", el("small", {}, tied.join(", "))];
  }
  const lead = el("small", {}, `${times(leadOf(kase) ?? 1)} over ${second.impl}`);
  return [implName(first.impl), lead, termsNote(first)];
}

/** @type {(model: Model, baseline: string) => HTMLElement} */
function matrixTable({ cases, impls }, baseline) {
  /** @type {(impl: string) => Column<Case>} */
  function columnOf(impl) {
    /** @type {(kase: Case) => Result[]} */
    const own = (kase) => kase.results.filter((result) => result.impl === impl);
    return {
      title: impl,
      heading: implName(impl),
      isNumber: true,
      value: (kase) => own(kase).map((result) => speedUp(result, baseline))[0] ?? null,
      cell: (kase) => own(kase).map((result) => matrixCell(result, baseline)),
    };
  }
  return sortableTable("Speed-ups", [
    { title: "case", value: (kase) => kase.name, cell: (kase) => caseName(kase) },
    { title: "fastest", value: leadOf, cell: leadCell },
    ...impls.map(columnOf),
  ], cases);
}

/** @type {(model: Model) => HTMLElement | false} */
function matrixSection(model) {
  if (!model.cases.length) return false;
  const choice = filled(document.createElement("select"), {}, [
    el("option", { value: "" }, "the slowest"),
    model.impls.map((impl) =>
      el("option", { value: impl, selected: impl === model.baseline }, impl)),
  ]);
  const holder = el("div.matrix", {}, matrixTable(model, choice.value));
  const filter = filterFor(holder);
  choice.addEventListener("change", () => {
    holder.replaceChildren(matrixTable(model, choice.value));
    filter.querySelector("input")?.dispatchEvent(new Event("input"));
  });
  const controls = el("div.controls", {}, el("label", {}, "against ", choice), filter);
  const caution = model.results.some(transferTime) ? " Transfers are not counted." : "";
  return section("speed-ups", "Speed-ups", winnersText(model.cases) + caution, controls, holder);
}
