// Each implementation over several presets of a workload.

/** @type {(model: Model) => HTMLElement | false} */
function meansSection({ sections }) {
  const means = sections.flatMap((one) => one.summaries);
  if (!means.length) return false;
  /** @type {(mean: Mean) => Child} */
  const timeCell = ({ geomean_s, missing, tolerance }) => [
    geomean_s === null ? el("span.faint", {}, `not ok at ${missing.join(", ")}`) : seconds(geomean_s),
    tolerance !== 1 && el("small", {}, `allowed error ×${tolerance}`),
  ];
  const table = sortableTable("Geometric means", [
    { title: "workload", value: (mean) => mean.name },
    { title: "presets", value: (mean) => mean.presets.join(", ") },
    { title: "implementation", value: (mean) => mean.impl, cell: (mean) => implName(mean.impl) },
    { title: "geometric mean", isNumber: true, value: (mean) => mean.geomean_s, cell: timeCell },
    {
      title: "speed-up",
      isNumber: true,
      value: (mean) => mean.speed_up,
      cell: (mean) => (mean.speed_up === null ? "" : times(mean.speed_up)),
    },
  ], means);
  const lead = "The geometric mean of the medians, for what is right at every preset.";
  return section("means", "Over presets", lead, table);
}
