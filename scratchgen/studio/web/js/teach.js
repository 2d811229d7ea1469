// The Teach screen.

import { controls, download, element, job } from "studio/page.js";
import { starts, work } from "studio/work.js";

const SHEET_WIDTH = 820; // pixels, with a margin

const paper = element("#paper", HTMLIFrameElement);

/** @type {Record<string, string>} The handouts and the answers, each a whole page. */
let copies = {};

const chosenCopy = () => element("#copies :checked", HTMLInputElement).value;

function showCopy() {
  paper.srcdoc = copies[chosenCopy()];
}

/** On a narrow screen the whole width of the sheet shows. What is printed keeps its size. */
function fitSheet() {
  const inside = paper.contentDocument;
  if (!inside?.head || !paper.clientWidth) return;
  const fit =
    inside.querySelector("#fit") ?? inside.head.appendChild(inside.createElement("style"));
  fit.id = "fit";
  fit.textContent = `@media screen { body { zoom: ${Math.min(1, paper.clientWidth / SHEET_WIDTH)} } }`;
}

async function makeHandouts() {
  const asked = job("teach.preview");
  const reply = await work("teach", asked);
  if (!reply?.values) return;
  // The project belongs to these handouts, whatever has been typed since.
  element("#handouts").onclick = ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.job) {
      work("teach", { ...asked, job: target.dataset.job });
    }
  };
  copies = reply.values;
  element("#no-handouts").hidden = true;
  element("#handouts").hidden = false;
  showCopy();
  element("#handouts").scrollIntoView({ block: "nearest" });
}

/** A class's list outlives a reload, but not the tab: school computers are shared. */
function keepTyping() {
  for (const each of controls("[data-kept]")) {
    const key = `scratchgen ${each.name}`;
    each.value = sessionStorage.getItem(key) ?? each.value;
    each.addEventListener("input", () => sessionStorage.setItem(key, each.value));
  }
}

export function startTeach() {
  starts(element("#make-handouts"), makeHandouts);
  paper.addEventListener("load", fitSheet);
  new ResizeObserver(fitSheet).observe(paper);
  element("#copies").addEventListener("change", showCopy);
  element("#print").addEventListener("click", () => paper.contentWindow?.print());
  element("#save-handouts").addEventListener("click", () =>
    download(`${chosenCopy()}.html`, copies[chosenCopy()]),
  );
  try {
    keepTyping();
  } catch {
    // The browser is set to store nothing.
  }
}
