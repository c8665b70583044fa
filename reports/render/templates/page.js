"use strict";
// Sorting, filtering, searching and printing. Without it the page still reads in full.
const FIRST_ROWS = 25;
const FILTER_FROM_ROWS = 9;
const SECONDS = { ms: 0.001, s: 1, min: 60, h: 3600, hour: 3600, d: 86400, day: 86400, week: 604800 };
const NUMBER = /^([<>]?)([-+−]?)\$?(\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?![\d.,]*[-:\d])(?: ?(ms|s|min|h|hour|d|day|week)s?\b)?/;
const NO_VALUE = /^(n\/a|[-–—]|)$/;
const byWords = new Intl.Collator("en", { numeric: true }).compare;
const wordsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// "3 of 4 (75%)" sorts by its percentage, "2 min" by its seconds, and "<1%" just below 1%.
function valueOf(text) {
  const found = NUMBER.exec(text.replace(/^at (least|most) /, ""));
  if (!found) return null;
  const [, bound, sign, digits, unit] = NUMBER.exec(/^[\d,]+(?: of |\/)[\d,]+[^(]*\((.+?%)/.exec(text)?.[1] ?? "") ?? found;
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

  function update() {
    const words = wordsOf(filter);
    const textOf = (row) => Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
    const matching = words.length ? rows.filter((row) => words.every((word) => textOf(row).includes(word))) : rows;
    const visible = new Set(matching.slice(0, limit));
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
  filter.oninput = update;
  more.onclick = () => {
    limit = Infinity;
    update();
  };
  table.addEventListener("unhide", () => {
    filter.value = "";
    more.onclick();
  });
  table.parentElement.before(element("div", { className: "tools" }, filter, count, more));
  update();
}

function searchSections(first) {
  const sections = [];
  for (let next = first; next?.matches("[data-searchable]"); next = next.nextElementSibling) sections.push(next);
  if (sections.length < 2) return;
  const label = "Search names and errors";
  const search = element("input", { type: "search", placeholder: label, ariaLabel: label });
  const count = element("span", { role: "status" });

  function update() {
    const words = wordsOf(search);
    const holds = (part) => (word) => part.textContent.toLowerCase().includes(word);
    for (const section of sections) {
      section.hidden = !words.every(holds(section));
      // Within a match, only the parts that hold the words stay, but for the words of its title.
      const rest = words.filter((word) => !holds(section.firstElementChild)(word));
      for (const part of section.querySelectorAll("details")) part.hidden = rest.length > 0 && !rest.some(holds(part));
    }
    const found = sections.filter((section) => !section.hidden).length;
    count.textContent = words.length ? `${found.toLocaleString("en")} of ${sections.length.toLocaleString("en")} match` : "";
  }

  search.oninput = update;
  for (const section of sections) {
    section.addEventListener("unhide", () => {
      search.value = "";
      update();
    });
  }
  first.before(element("div", { className: "tools" }, search, count));
}

document.querySelectorAll("table").forEach(enhance);
document.querySelectorAll("[data-searchable]:not([data-searchable] + *)").forEach(searchSections);
document.documentElement.className = "";

// Print shows what the reader sees, and the evidence cards that are folded anywhere but in a searchable list.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open]):has(article)")].filter(
    (section) => !section.closest("[data-searchable]"),
  );
  for (const section of folded) section.open = true;
  addEventListener("afterprint", () => folded.forEach((section) => (section.open = false)), { once: true });
});
