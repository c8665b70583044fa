"use strict";
// Draws the charts. Their ink is currentColor, so they follow the page into dark mode and into print.
addEventListener("DOMContentLoaded", async () => {
  const ink = "currentColor";
  const series = document.body.dataset.series.split(" ");
  const labels = { labelColor: ink, titleColor: ink, labelFontSize: 11, titleFontSize: 12, titleFontWeight: 500 };
  const config = {
    background: "transparent",
    font: getComputedStyle(document.body).fontFamily,
    view: { stroke: null },
    mark: { color: series[0] },
    text: { color: ink },
    rule: { color: ink },
    title: { color: ink, subtitleColor: ink, anchor: "start", fontSize: 13 },
    header: labels,
    legend: { ...labels, orient: "top" },
    axis: {
      ...labels,
      ...{ gridColor: ink, domainColor: ink, tickColor: ink },
      ...{ gridOpacity: 0.1, domainOpacity: 0.3, tickOpacity: 0.3, labelOpacity: 0.8 },
    },
    range: { category: series },
  };
  const tip = document.body.appendChild(element("dl", { id: "tooltip", hidden: true }));

  function showTip(event, value, ...hint) {
    tip.hidden = value == null || value === "";
    if (tip.hidden) return;
    const facts = typeof value === "object" ? Object.entries(value) : [["", value]];
    const known = facts.filter(([, text]) => ![null, undefined, "", "null", "undefined", "NaN"].includes(text));
    tip.replaceChildren(...known.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, `${text}`)]), ...hint);
    const beside = (at, size, room) => `${Math.max(4, at + size + 18 > room ? at - size - 12 : at + 12)}px`;
    tip.style.left = "0";
    tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
    tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
  }

  // A finger cannot hover: its first tap on a mark shows the tooltip, and its second follows the mark's link.
  const TAP_REACH = 24;
  let byTouch = false;
  let tapped;
  const tooltip = (_handler, event, _item, value) => byTouch || showTip(event, value);

  function markNear(holder, { target, clientX, clientY }) {
    const isLive = (mark) => mark.__data__?.tooltip || mark.__data__?.href;
    if (isLive(target)) return target.__data__;
    let [nearest, least] = [null, TAP_REACH];
    for (const mark of [...holder.querySelectorAll(".role-mark > *")].filter(isLive)) {
      const { x, y, width, height } = mark.getBoundingClientRect();
      const distance = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
      if (distance < least) [nearest, least] = [mark.__data__, distance];
    }
    return nearest;
  }

  function onClick(event) {
    const holder = event.target.closest(".chart");
    // A mark may be far narrower than a finger, so a second tap need only come close to the first.
    const isClose = tapped && Math.hypot(event.x - tapped.x, event.y - tapped.y) < TAP_REACH / 2;
    const isAgain = byTouch && !tip.hidden && isClose;
    const item = holder && (isAgain ? tapped.item : byTouch ? markNear(holder, event) : event.target.__data__);
    const isFirstTap = byTouch && !isAgain && item?.tooltip;
    tapped = { item, x: event.x, y: event.y };
    tip.hidden = true;
    if (isFirstTap) showTip(event, item.tooltip, ...(item.href ? [element("dd", { className: "hint" }, "Tap again to open")] : []));
    else if (item?.href) follow(item.href, holder);
    // Vega would follow the link once more.
    if (item?.href) event.stopPropagation();
  }

  for (const type of ["pointerdown", "pointermove"]) {
    addEventListener(type, (event) => (byTouch = event.pointerType === "touch"), true);
  }
  addEventListener("click", onClick, true);

  // A chart in a folded section may have no width yet, and must still be ready for print.
  const widthOf = (holder) => holder.clientWidth || document.querySelector("main").clientWidth - 68;
  const drawn = new Map();

  async function draw(holder) {
    const width = widthOf(holder);
    if (drawn.get(holder)?.width === width) return;
    drawn.get(holder)?.view?.finalize();
    const state = { width };
    drawn.set(holder, state);
    const spec = JSON.parse(holder.nextElementSibling.textContent);
    const fills = spec.width === "container" || spec.layer?.some((layer) => layer.width === "container");
    if (fills) {
      for (const layer of spec.layer ?? []) delete layer.width;
      Object.assign(spec, { width, autosize: { type: "fit-x", contains: "padding" } });
    }
    const narrow = { axis: { ...config.axis, labelLimit: 110 }, legend: { ...config.legend, columns: 2, labelLimit: 130 } };
    const options = { config: width < 480 ? { ...config, ...narrow } : config, tooltip };
    const canvas = element("div");
    try {
      // With `ast`, expressions are interpreted: the page's policy forbids eval.
      const fixed = { renderer: "svg", actions: false, ast: true, defaultStyle: false };
      state.view = (await vegaEmbed(canvas, spec, { ...options, ...fixed })).view;
    } catch (error) {
      canvas.replaceChildren(element("p", { className: "doubt" }, "This chart could not be drawn."));
      console.error(error);
    }
    if (drawn.get(holder) === state) holder.replaceChildren(canvas);
  }

  const address = location.hash;
  const holders = [...document.querySelectorAll(".chart")];
  for (const holder of holders) await draw(holder);
  // The charts have pushed the address's target down.
  if (location.hash === address) reveal(address);
  document.body.dataset.drawn = "";

  let waiting;
  addEventListener("resize", () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => holders.forEach(draw), 150);
  });
  addEventListener("scroll", () => (tip.hidden = true), { passive: true });
});
