// The Invent screen.

import { followAddress, link, remember } from "studio/address.js";
import { controls, element, job, show } from "studio/page.js";
import { builder, sketcher } from "studio/python.js";
import { clearOutcome, starts, work } from "studio/work.js";

const PAUSE = 200; // milliseconds without a keystroke, before the blocks are built
const PATIENCE = 8000; // milliseconds, before work on a formula that has gone is cut short

const box = element("#formula", HTMLTextAreaElement);
const graph = element("#graph");
const blocks = element("#blocks");

/** @type {Record<string, string>} Sliders that have moved since the last sketch. */
let slid = {};
let edits = 0;
let isReady = false;
let blocksTimer = 0;

/**
 * Keeps a task to one run at a time. However often it is asked for meanwhile, it runs once more.
 * @param {(signal: AbortSignal) => Promise<void>} task
 */
function latestOnly(task) {
  /** @type {AbortController | undefined} */
  let current;
  let isWanted = false;
  return async () => {
    const stale = current;
    if (stale && !isWanted && isReady) setTimeout(() => stale.abort(), PATIENCE);
    isWanted = true;
    if (stale) return;
    while (isWanted) {
      isWanted = false;
      current = new AbortController();
      await task(current.signal);
    }
    current = undefined;
  };
}

/** @param {Reply} reply */
function showProblem({ problem = "" }) {
  element("#formula-problem").innerHTML = problem;
  box.setAttribute("aria-invalid", String(Boolean(problem)));
}

const buildBlocks = latestOnly(async (signal) => {
  const edit = edits;
  const reply = await builder.ask(job("invent.blocks"), { signal });
  if (edit !== edits || reply.stopped) return;
  show(reply.parts);
  showProblem(reply);
  blocks.setAttribute("aria-busy", String(Boolean(reply.problem)));
});

const sketch = latestOnly(async (signal) => {
  const [edit, text, moved] = [edits, box.value, slid];
  slid = {};
  const reply = await sketcher.ask(job("invent.sketch", { slid: JSON.stringify(moved) }), {
    signal,
  });
  const { sliders, ...parts } = reply.parts ?? {};
  show(parts);
  if (reply.parts) graph.removeAttribute("aria-busy");
  if (!isReady) becomeReady();
  if (box.value !== text || reply.stopped) return;

  showProblem(reply);
  element("#formula-notes").innerHTML = reply.notes ?? "";
  if (reply.values && reply.values.formula !== text) {
    box.value = reply.values.formula;
    formulaShown();
  }
  // A slider that is being dragged must stay, and keep its ends.
  if (reply.parts && !Object.keys({ ...moved, ...slid }).length) show({ sliders });
  if (reply.parts && edit === edits) blocksTimer = window.setTimeout(buildBlocks, PAUSE);
});

function becomeReady() {
  isReady = true;
  element("#starting").textContent = "";
  builder.ask(job("invent.warm_up"));
}

function formulaShown() {
  for (const each of controls("#catalogue input")) each.checked = each.value === box.value;
  remember();
}

function changed() {
  edits += 1;
  clearTimeout(blocksTimer);
  if (isReady || box.value !== box.defaultValue) blocks.setAttribute("aria-busy", "true");
  if (!isReady && box.value !== box.defaultValue) graph.setAttribute("aria-busy", "true");
  clearOutcome("invent");
  dispatchEvent(new Event("formulachange"));
  sketch();
}

function typed() {
  slid = {};
  formulaShown();
  changed();
}

export function startInvent() {
  for (const each of controls("#formula, #limit input")) each.addEventListener("input", typed);
  element("#catalogue").addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement) box.value = target.value;
    typed();
  });
  element("#sliders").addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    slid[target.dataset.parameter ?? ""] = target.value;
    target.nextElementSibling?.replaceChildren(target.value);
    changed();
  });
  for (const button of controls("#invent [data-job]")) {
    starts(button, () => work("invent", job(button.dataset.job ?? "")));
  }
  element("#copy-link").addEventListener("click", async () => {
    let words = "The link is copied. It opens the studio with this formula.";
    try {
      await navigator.clipboard.writeText(link());
    } catch {
      words = "Copy the address at the top of your browser: it holds this formula.";
    }
    element('[data-part="invent-done"]').textContent = words;
  });
  // Whatever was typed while the page was still loading stays.
  if (box.value !== box.defaultValue && !location.hash) remember();
  followAddress(typed);
}
