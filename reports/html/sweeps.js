// Time against a parameter, wherever cases differ in that alone.

/** @type {(kase: Case) => Record<string, number | string>} */
function settingsOf({ results: [{ params, threads }] }) {
  return { ...params, threads };
}

/** All that must be equal for two cases to lie on one curve over `key`.
 * @type {(kase: Case, key: string) => string} */
function curveOf(kase, key) {
  const { workload, precision, inputs } = kase.ranked[0];
  const files = Object.values(inputs).filter((input) => input.file).map((input) => input.hash);
  const settings = { ...settingsOf(kase), [key]: null };
  return JSON.stringify([workload, precision, files, kase.hardware, settings]);
}

/** @type {(cases: Case[]) => Sweep[]} */
function sweepsOf(cases) {
  const timed = cases.filter((kase) => kase.ranked.length);
  const keys = new Set(timed.flatMap((kase) => Object.keys(settingsOf(kase))));
  return [...keys].flatMap((key) => {
    const numeric = timed.filter((kase) => typeof settingsOf(kase)[key] === "number");
    return groupBy(numeric, (kase) => curveOf(kase, key)).flatMap((group) => {
      const stops = groupBy(group, (kase) => `${settingsOf(kase)[key]}`)
        .map(([kase]) => ({ value: Number(settingsOf(kase)[key]), case: kase }))
        .sort((a, b) => a.value - b.value);
      const words = group[0].name.split(" ").filter(
        (word) => group.every((kase) => kase.name.split(" ").includes(word)));
      return stops.length > 1 ? [{ title: words.join(" "), key, stops }] : [];
    });
  });
}

/** The best GPU result with its transfers, over the best CPU result.
 * @type {(kase: Case) => number | null} */
function gpuOverCpu({ ranked }) {
  const cpu = ranked.find((result) => result.device === "cpu");
  const gpu = ranked.filter((result) => result.device !== "cpu").map(timeWithTransfers);
  return cpu && gpu.length ? Math.min(...gpu) / cpu.median_s : null;
}

/** Between which values the GPU takes the lead for good.
 * @type {(sweep: Sweep) => {text: string, range?: Pair}} */
function crossover({ key, stops }) {
  const both = stops.filter((stop) => gpuOverCpu(stop.case) !== null);
  if (both.length < 2) return { text: "" };
  const ahead = both.map((stop) => (gpuOverCpu(stop.case) ?? 1) < 1);
  const last = ahead.lastIndexOf(!ahead.at(-1));
  const leader = ahead.at(-1) ? "GPU" : "CPU";
  if (last < 0) return { text: `With transfers counted, the ${leader} leads throughout.` };
  /** @type {Pair} */
  const range = [both[last].value, both[last + 1].value];
  const between = range.map((value) => value.toLocaleString("en")).join(" and ");
  const text = `With transfers counted, the ${leader} overtakes between ${key} ${between}.`;
  return { range, text };
}

/** Logarithmic if the values allow it.
 * @type {(sweep: Sweep) => Axis} */
function sweepAxis({ key, stops }) {
  const ticks = stops.map((stop) => stop.value);
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  /** @type {(value: number) => number} */
  const straight = low > 0 ? Math.log : (value) => value;
  const span = straight(high) - straight(low);
  return {
    ticks,
    title: key,
    at: (value) => 0.04 + (0.92 * (straight(value) - straight(low))) / span,
    text: (value) => value.toLocaleString("en", value < 1e6 ? {} : { notation: "compact" }),
  };
}

/** @type {(results: Timed[], key: string, frame: Frame) => Child} */
function sweepCurves(results, key, { x, y }) {
  return groupBy(results, (result) => `${result.impl} ${termsText(result)}`).map((line) => {
    const { impl } = line[0];
    /** @type {(kind: string, timeOf: (result: Timed) => number, what: string) => Child} */
    function curve(kind, timeOf, what) {
      /** @type {Pair[]} */
      const points = line.map((one) => [x(Number(settingsOf(one.case)[key])), y(timeOf(one))]);
      return svg(`g.${kind}`, { style: colourOf(impl) }, svg("path.line", { d: polyline(points) }),
        line.map((one, index) => marker(impl, ...points[index],
          { "data-tip": `${tipHead(one)}\n${seconds(timeOf(one))}${what}` })));
    }
    return [
      line.some(transferTime) && curve("with-transfers", timeWithTransfers, " with transfers"),
      curve("alone", (result) => result.median_s, ""),
    ];
  });
}

/** @type {(sweep: Sweep) => HTMLElement} */
function sweepCard(sweep) {
  const results = sweep.stops.flatMap((stop) => stop.case.ranked);
  const spread = results.flatMap((result) => [result.median_s, timeWithTransfers(result)]);
  const y = { ...logScale(spread, 0.2), text: tickSeconds };
  const { text, range } = crossover(sweep);
  const name = `${sweep.title} by ${sweep.key}`;
  /** @type {(frame: Frame) => Child} */
  const draw = (frame) => [
    range && svg("rect.band", {
      x: frame.x(range[0]), width: frame.x(range[1]) - frame.x(range[0]),
      y: frame.top, height: frame.bottom - frame.top,
    }),
    sweepCurves(results, sweep.key, frame),
  ];
  return chartCard(name, [sweep.stops[0].case.origin, text].filter(Boolean).join(". "),
    chart(name, 300, sweepAxis(sweep), y, draw),
    legend(results, results.some(transferTime) && el("span.key.dashed", {}, "with transfers")));
}

/** @type {(model: Model) => HTMLElement | false} */
function sweepsSection({ sections }) {
  const cards = sections.flatMap((one) => sweepsOf(one.cases)).map(sweepCard);
  return cards.length > 0 && section("sweeps", "Sweeps", "", el("div.grid", {}, cards));
}
