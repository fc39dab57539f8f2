"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const cases = all(".case");
const named = all("#names li");
const fields = new Map();
const EVERYTHING = { text: "", verdict: "", cause: null };
let cause = null;

const plain = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();

// What the filter looks in: a case's name, places and values, and its causes as they are displayed.
function fieldsOf(element, causes) {
  if (!fields.has(element)) {
    const name = (element.querySelector(".name") ?? element).textContent;
    const own = all("summary > .soft, .difference > p, .place, .output, pre", element);
    const texts = [name, name.slice(name.indexOf("/") + 1), ...own.map(wholeText)];
    fields.set(element, [...texts.map(plain), ...causes.flatMap(fieldsOfCause)]);
  }
  return fields.get(element);
}

function fieldsOfCause(number) {
  if (!fields.has(number)) {
    const parts = all(`#cause-${number} :is(.title, .where, summary .place, .members .place, .places code)`);
    fields.set(number, parts.map(wholeText).map(plain));
  }
  return fields.get(number);
}

function wholeText(element) {
  return [...element.childNodes].filter((node) => node.nodeName !== "BUTTON").map((node) => node.textContent).join("");
}

// A word may be anywhere in a field. Text in double quotes must be a whole field.
function termsOf(text) {
  return [...plain(text).matchAll(/"(.+?)"(?= |$)|\S+/g)].map(([word, exact]) =>
    exact ? (field) => field === exact || field === word : (field) => field.includes(word),
  );
}

function filter() {
  const terms = termsOf(byId("filter").value);
  const verdict = byId("verdict").value;
  for (const element of [...cases, ...named]) {
    const owner = element.closest("[data-causes]");
    const causes = owner.dataset.causes.split(" ").filter(Boolean);
    element.hidden = !(
      (!verdict || owner.classList.contains(verdict)) &&
      (cause === null || causes.includes(cause)) &&
      terms.every((term) => fieldsOf(element, causes).some(term))
    );
  }
  for (const list of all("#names ul")) list.hidden = !list.querySelector("li:not([hidden])");
  const shown = [...cases, ...named].filter((element) => !element.hidden).length;
  byId("matching").value = `${shown} of ${cases.length + named.length}`;
}

// The filter is kept in the browser's history, so that Back and a reload bring it back.
const currentFilter = () => ({ text: byId("filter").value, verdict: byId("verdict").value, cause });

function setFilter(state) {
  byId("filter").value = state.text;
  byId("verdict").value = state.verdict;
  cause = state.cause;
  byId("clear").hidden = cause === null;
  if (cause !== null) {
    const title = byId(`cause-${cause}`).querySelector(".title").textContent;
    byId("clear").textContent = `Only ${title.slice(0, 60)} ✕`;
  }
  filter();
  history.replaceState(state, "");
}

function go(hash, state = currentFilter()) {
  history.pushState(null, "", hash);
  setFilter(state);
  byId(hash.slice(1)).scrollIntoView();
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!(target instanceof HTMLDetailsElement) || target.hidden) return;
  target.open = true;
  target.scrollIntoView();
  target.querySelector("summary").focus();
}

function restore() {
  const known = history.state && (history.state.cause === null || byId(`cause-${history.state.cause}`));
  if (byId("filter")) setFilter(known ? history.state : EVERYTHING);
  reveal(location.hash);
}

async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Pages served over plain HTTP, as by many CI servers, have no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[data-copy]")) {
    copy(target);
  } else if (target.matches("[data-unfold]")) {
    target.nextElementSibling.hidden = false;
    target.remove();
  } else if (target.matches("[data-cause]")) {
    go("#cases", { ...EVERYTHING, cause: target.dataset.cause });
    byId("clear").focus();
  } else if (target.matches("#clear")) {
    setFilter(EVERYTHING);
    byId("filter").focus();
  } else if (target.closest("a") && byId("filter")) {
    event.preventDefault();
    const { hash } = target.closest("a");
    go(hash, byId(hash.slice(1)).hidden ? EVERYTHING : currentFilter());
    reveal(hash);
  }
});

// A cause shows the pictures of one of its cases. They are in the file only once.
for (const place of all("[data-scene]")) {
  place.append(byId(place.dataset.scene).cloneNode(true));
  place.firstChild.removeAttribute("id");
}
for (const control of all("button[hidden]:not(#clear), .filter")) {
  control.hidden = false;
}
if (byId("filter")) {
  for (const kind of ["input", "change"]) {
    document.addEventListener(kind, () => setFilter(currentFilter()));
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      byId("filter").focus();
    }
  });
}
addEventListener("popstate", restore);
restore();
