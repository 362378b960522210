// The order of the page. A section with nothing to show gives false.

/** @type {(data: PageData) => void} */
function showReport(data) {
  const model = modelOf(data);
  const parts = [
    gateSection, matrixSection, casesSection, sweepsSection, rooflineSection, historySection,
    resultsSection, machineSection,
  ].flatMap((build) => build(model) || []);
  document.body.append(pageHeader(model, parts), el("main", {}, statePanel(model), parts), tooltip());
}
