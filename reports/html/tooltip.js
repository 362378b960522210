// Whatever has a data-tip shows it on hover, on a tap, and to the keyboard.

/** Makes a chart one tab stop, inside which the arrow keys go from mark to mark.
 * @type {(name: string) => Attributes} */
function explorable(name) {
  const label = `${name}. The arrow keys read its values.`;
  return { tabindex: 0, role: "group", "aria-label": label, "data-marks": true };
}

/** @type {() => HTMLElement} */
function tooltip() {
  const box = el("div.tooltip", { role: "status" });
  /** @type {Element | null} */
  let current = null;

  /** @type {(mark: Element | null) => void} */
  function show(mark) {
    current?.removeAttribute("data-active");
    current = mark;
    box.textContent = mark?.getAttribute("data-tip") ?? "";
    if (!mark) return;
    mark.setAttribute("data-active", "");
    const { left, width, top, bottom } = mark.getBoundingClientRect();
    box.style.left = "0";
    const room = document.documentElement.clientWidth - box.offsetWidth - 8;
    const above = top - box.offsetHeight - 8;
    box.style.left = `${Math.max(8, Math.min(left + (width - box.offsetWidth) / 2, room))}px`;
    box.style.top = `${scrollY + (above > 0 ? above : bottom + 8)}px`;
  }

  // Not pointerover, which also fires when the keyboard scrolls the page under a resting mouse.
  for (const type of ["pointermove", "pointerup"]) {
    document.addEventListener(type, ({ target }) => {
      const mark = target instanceof Element ? target.closest("[data-tip]") : null;
      if (mark !== current) show(mark);
    });
  }
  document.addEventListener("focusout", () => show(null));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(null);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const chart = document.activeElement;
    if (!step || !chart?.matches("[data-marks]")) return;
    event.preventDefault();
    const marks = [...chart.querySelectorAll("[data-tip]")];
    const index = marks.findIndex((mark) => mark === current);
    show(marks.at(index < 0 ? Math.min(step, 0) : (index + step) % marks.length) ?? null);
  });
  return box;
}
