"use strict";
// Links within the page: each unfolds its target, and Back returns to the place where it was followed.
const departures = new Map();
const targetOf = (hash) => document.getElementById(hash.slice(1));

// A table or a search that hides a part listens for "unhide".
function unfold(target) {
  for (let part = target; part; part = part.parentElement) {
    if (part.matches("details")) part.open = true;
    if (part.hidden) part.dispatchEvent(new Event("unhide", { bubbles: true }));
  }
}

function reveal(hash) {
  unfold(targetOf(hash));
  targetOf(hash)?.scrollIntoView();
}

function follow(hash, from) {
  if (!targetOf(hash)) return;
  // The browser remembers only a distance from the top, which is wrong once something above has unfolded.
  const key = `${performance.timeOrigin} ${departures.size}`;
  departures.set(key, { from, top: from.getBoundingClientRect().top });
  history.replaceState(key, "");
  // A link to the current address would add no step to go back over.
  if (hash === location.hash) history.pushState(null, "");
  unfold(targetOf(hash));
  location.assign(hash);
}

// The contents stay in view on a wide screen, so the place to return to is the first block in view.
const firstInView = () => [...document.querySelectorAll("main > *")].find((block) => block.getBoundingClientRect().bottom > 0);

function markChapter() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.findLast((link) => targetOf(link.hash).getBoundingClientRect().top < 120);
  for (const link of links) link.ariaCurrent = link === current ? "true" : null;
}

addEventListener("scroll", markChapter, { passive: true });
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  follow(link.hash, (link.closest("nav") && firstInView()) || link);
});
addEventListener("popstate", ({ state }) => {
  const departure = departures.get(state);
  if (!departure) return unfold(targetOf(location.hash));
  departures.set(state, null);
  // The browser restores its own position first.
  requestAnimationFrame(() => {
    unfold(departure.from.parentElement);
    scrollBy(0, departure.from.getBoundingClientRect().top - departure.top);
  });
});
reveal(location.hash);
