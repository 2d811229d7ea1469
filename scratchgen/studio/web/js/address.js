// The address holds the screen and the formula, so that a link or a reload brings both back.

import { controls, element } from "studio/page.js";

const SCREENS = ["invent", "race", "project", "teach"];
const held = controls("#formula, #limit input");
let screen = SCREENS[0];

/** @param {string} wanted */
function fragment(wanted) {
  const changed = held.filter((each) => each.value !== each.defaultValue);
  const pairs = changed.map((each) => [each.name, each.value]);
  return `#${new URLSearchParams([["screen", wanted], ...pairs])}`;
}

// A link or the Back button changes the address a moment before the page is told of it.
function screenInAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1)).get("screen");
  return SCREENS.find((each) => each === wanted) ?? SCREENS[0];
}

export function link() {
  return new URL(fragment(screenInAddress()), location.href).href;
}

function writeAddress() {
  try {
    history.replaceState(null, "", link());
  } catch {
    // Safari allows only so many changes a second.
  }
}

let retry = 0;

/** Call this whenever the formula has changed. */
export function remember() {
  pointLinks();
  writeAddress();
  clearTimeout(retry);
  const written = location.hash;
  retry = window.setTimeout(() => location.hash === written && writeAddress(), 1000);
}

function pointLinks() {
  for (const each of document.querySelectorAll("a[data-screen]")) {
    const own = each.getAttribute("data-screen") ?? "";
    each.setAttribute("href", fragment(own));
    if (own === screen && each.closest("nav")) each.setAttribute("aria-current", "page");
    else each.removeAttribute("aria-current");
  }
}

/**
 * Make the page what the address says, now and whenever that changes.
 * @param {() => void} formulaChanged
 */
export function followAddress(formulaChanged) {
  function follow() {
    const given = new URLSearchParams(location.hash.slice(1));
    const before = held.map((each) => each.value);
    for (const each of held) each.value = given.get(each.name) ?? each.defaultValue;
    if (given.has("low")) element("#limit", HTMLDetailsElement).open = true;
    screen = screenInAddress();
    for (const each of SCREENS) element(`#${each}`).hidden = each !== screen;
    pointLinks();
    return held.some((each, index) => each.value !== before[index]);
  }

  addEventListener("hashchange", () => {
    const before = screen;
    if (follow()) formulaChanged();
    if (screen !== before) element(`#${screen} h1`).focus();
  });
  follow();
  formulaChanged();
}
