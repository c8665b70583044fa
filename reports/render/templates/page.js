"use strict";
// Sorting, filtering, and the unfolding of sections. Without it the page still reads in full.
const FIRST_ROWS = 25;
const FILTER_FROM_ROWS = 9;
const SECONDS = { ms: 0.001, s: 1, min: 60, h: 3600, d: 86400 };
const NUMBER = /^([<>]?)([-+−]?)\$?(\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?![\d.,]*[-:\d])(?: ?(ms|s|min|h|d)\b)?/;
const NO_VALUE = /^(n\/a|[-–—]|)$/;
const byWords = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// "3 of 4 (75%)" sorts by its percentage, "2 min" by its seconds, and "<1%" just below 1%.
function valueOf(text) {
  const found = NUMBER.exec(text.replace(/^at (least|most) /, ""));
  if (!found) return null;
  const [, bound, sign, digits, unit] = NUMBER.exec(/^[\d,]+(?: of |\/)[\d,]+ \((.+%)\)/.exec(text)?.[1] ?? "") ?? found;
  const size = Number(digits.replaceAll(",", "")) * (SECONDS[unit] ?? 1);
  return (sign && sign !== "+" ? -size : size) + ({ "<": -1e-9, ">": 1e-9 }[bound] ?? 0);
}

function sorted(rows, column, direction) {
  const keyed = rows.map((row) => {
    const text = row.cells[column].textContent.trim();
    return { row, text, value: valueOf(text), missing: NO_VALUE.test(text) };
  });
  keyed.sort(
    (a, b) =>
      a.missing - b.missing ||
      (a.value === null) - (b.value === null) ||
      direction * (a.value - b.value || byWords(a.text, b.text)),
  );
  return keyed.map(({ row }) => row);
}

function enhance(table) {
  const body = table.tBodies[0];
  let rows = [...body.rows];
  if (rows.length < 2) return;
  let limit = rows.length > FIRST_ROWS * 1.5 ? FIRST_ROWS : Infinity;
  const filter = element("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const count = element("span", { role: "status" });
  const more = element("button", { type: "button" }, "Show all");

  function update(shown = limit) {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (row) => Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
    const matching = words.length ? rows.filter((row) => words.every((word) => textOf(row).includes(word))) : rows;
    const visible = new Set(matching.slice(0, shown));
    for (const row of rows) row.hidden = !visible.has(row);
    const all = `${rows.length.toLocaleString("en")} rows`;
    count.textContent = visible.size < rows.length ? `${visible.size.toLocaleString("en")} of ${all}` : all;
    more.hidden = visible.size === matching.length;
  }

  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    header.append(element("button", { type: "button" }, ...header.childNodes));
    header.onclick = () => {
      const descending = header.ariaSort ? header.ariaSort === "ascending" : header.matches(".n");
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = descending ? "descending" : "ascending";
      rows = sorted(rows, column, descending ? -1 : 1);
      body.replaceChildren();
      for (const row of rows) body.append(row);
      update();
    };
  });
  if (rows.length < FILTER_FROM_ROWS) return;
  filter.oninput = () => update();
  more.onclick = () => update((limit = Infinity));
  addEventListener("beforeprint", () => update(Infinity));
  addEventListener("afterprint", () => update());
  table.parentElement.before(element("div", { className: "tools" }, filter, count, more));
  update();
}

function searchSections(first) {
  const sections = [];
  for (let next = first; next?.matches("[data-searchable]"); next = next.nextElementSibling) sections.push(next);
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  search.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const section of sections) section.hidden = !words.every((word) => section.textContent.toLowerCase().includes(word));
  };
  first.before(element("div", { className: "tools" }, search));
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  target?.scrollIntoView();
}

function markChapter() {
  const links = [...document.querySelectorAll("nav a")];
  const passed = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top < 120;
  const current = links.findLast(passed);
  for (const link of links) link.ariaCurrent = link === current ? "true" : null;
}

document.querySelectorAll("table").forEach(enhance);
document.querySelectorAll("[data-searchable]:not([data-searchable] + *)").forEach(searchSections);
document.documentElement.className = "";
addEventListener("scroll", markChapter, { passive: true });
addEventListener("hashchange", () => reveal(location.hash));
// A link to the current address changes no hash, yet its section may have been folded since.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link) reveal(link.hash);
});
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open], .numbers)");
  for (const section of folded) section.open = true;
  addEventListener("afterprint", () => folded.forEach((section) => (section.open = false)), { once: true });
});
reveal(location.hash);
