// Every result in one table, and the machines and builds behind them.

/** @type {(title: string, timeOf: (result: Timed) => number | null) => Column<Result>} */
function timeColumn(title, timeOf) {
  /** @type {(result: Result) => number | null} */
  const value = (result) => (isTimed(result) ? timeOf(result) : null);
  return { title, isNumber: true, value, cell: (result) => seconds(value(result)) };
}

/** @type {(title: string, value: (result: Result) => number | null) => Column<Result>} */
function shareColumn(title, value) {
  /** @type {(share: number | null) => string} */
  const text = (share) => (share === null ? "" : percent(share));
  return { title, isNumber: true, value, cell: (result) => text(value(result)) };
}

/** @type {(model: Model) => HTMLElement | false} */
function resultsSection({ results }) {
  if (!results.length) return false;
  /** @type {Column<Result>[]} */
  const columns = [
    { title: "case", value: (one) => one.case.name, cell: (one) => caseName(one.case) },
    { title: "implementation", value: (one) => one.impl,
      cell: (one) => [implName(one.impl), termsNote(one)] },
    { title: "status", value: (one) => one.status, cell: statusBadge },
    timeColumn("median", (one) => one.median_s),
    shareColumn("interval ±", ({ median_s, interval_s }) => median_s && interval_s &&
      Math.max(median_s - interval_s[0], interval_s[1] - median_s) / median_s),
    { title: "samples", isNumber: true, value: (one) => one.sample_count || null },
    timeColumn("first call", (one) => one.first_call_s),
    timeColumn("transfer", transferTime),
    shareColumn("of ceiling", (one) => one.ceiling_share),
    shareColumn("checked", (one) => one.checked_fraction),
  ];
  const used = columns.filter(({ value }) => results.some((one) => value(one) !== null));
  const table = sortableTable("All results", used, results);
  return section("results", "Results", "", el("div.controls", {}, filterFor(table)), table);
}

/** @type {(run: Run) => HTMLElement} */
function runCard(run) {
  /** @type {(facts: Facts) => HTMLElement} */
  const list = (facts) =>
    factList(Object.entries(facts).map(([name, value]) => [name.replaceAll("_", " "), value]));
  const commit = run.git_commit && `${run.git_commit}${run.git_dirty ? " with changes" : ""}`;
  return el("article.card.padded", {},
    el("h3", {}, `Run ${run.id}${run.shard ? `, shard ${run.shard}` : ""}`),
    el("p.settings", {}, minute(run.started_at)),
    commandLine(run.command),
    el("div.grid", {}, list(run.machine), list({ ...run.build, ...(commit && { commit }) })));
}

/** @type {(model: Model) => HTMLElement} */
function machineSection({ sections }) {
  return section("machine", "Machine", "", sections.flatMap((one) => one.runs).map(runCard));
}
