"use strict";

const byId = (id) => document.getElementById(id);
const cases = [...document.querySelectorAll(".case")];
const texts = new Map();
let cause = null;

function textOf(element) {
  if (!texts.has(element)) {
    const parts = element.querySelectorAll("summary, .difference > p, pre");
    texts.set(element, [...parts].map((part) => part.textContent).join(" ").toLowerCase());
  }
  return texts.get(element);
}

function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdict = byId("verdict").value;
  for (const element of cases) {
    element.hidden = !(
      (!verdict || element.classList.contains(verdict)) &&
      (cause === null || element.dataset.causes.split(" ").includes(cause)) &&
      words.every((word) => textOf(element).includes(word))
    );
  }
  const shown = cases.filter((element) => !element.hidden).length;
  byId("matching").value = `${shown} of ${cases.length} listed`;
}

function chooseCause(number) {
  cause = number;
  byId("filter").value = byId("verdict").value = "";
  byId("clear").hidden = number === null;
  if (number !== null) {
    const title = byId(`cause-${number}`).querySelector(".title").textContent;
    byId("clear").textContent = `Only ${title.slice(0, 60)} ✕`;
  }
  filter();
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  if (target.hidden) chooseCause(null);
  target.open = true;
  target.scrollIntoView();
  target.querySelector("summary").focus();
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

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) {
    copy(target);
  } else if (target.matches("[data-unfold]")) {
    target.nextElementSibling.hidden = false;
    target.remove();
  } else if (target.matches("[data-cause]")) {
    chooseCause(target.dataset.cause);
    byId("cases").scrollIntoView();
    byId("clear").focus();
  } else if (target.matches("#clear")) {
    chooseCause(null);
    byId("filter").focus();
  } else if (target.matches("a")) {
    reveal(target.hash);
  }
});

for (const control of document.querySelectorAll("button[hidden]:not(#clear), .filter")) {
  control.hidden = false;
}
if (byId("filter")) {
  document.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      byId("filter").focus();
    }
  });
  filter();
}
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
