// A screen's long work: its progress, its Stop button and how it ended.

import { download, element, show } from "studio/page.js";
import { builder } from "studio/python.js";

const OUTDATED = "outdated";

/** @type {Map<string, AbortController>} */
const running = new Map();

/** @param {string} screen */
export function clearOutcome(screen) {
  for (const kind of ["problem", "notes"]) element(`#${screen}-${kind}`).replaceChildren();
  show({ [`${screen}-done`]: "" });
}

/**
 * For work that is no longer wanted. Unlike the Stop button, it leaves no message.
 * @param {string} screen
 */
export function stopWork(screen) {
  running.get(screen)?.abort(OUTDATED);
}

/**
 * Do a job in place of any that this screen, or part of one, is doing.
 * @param {string} screen
 * @param {Job} job
 * @param {{onParts?: (parts: Parts) => unknown}} [options]
 * @returns {Promise<Reply | undefined>} nothing, if it failed or was stopped
 */
export async function work(screen, job, { onParts } = {}) {
  const panel = element(`#${screen}-work`);
  const words = element(`#${screen}-work p`);
  const bar = element(`#${screen}-work progress`, HTMLProgressElement);
  const stop = element(`#${screen}-work button`);
  const starter = document.activeElement;

  /** @param {Progress} progress */
  function report({ doing, share, parts }) {
    if (words.textContent !== `${doing}…`) words.textContent = `${doing}…`;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
    show(parts);
    onParts?.(parts);
  }

  const stopper = new AbortController();
  stopWork(screen);
  running.set(screen, stopper);
  stop.onclick = () => stopper.abort();
  clearOutcome(screen);
  panel.hidden = false;
  report({ doing: "Getting ready", share: null, parts: {} });
  panel.scrollIntoView({ block: "nearest" });
  markBusy(screen, true);
  const reply = await builder.ask(job, { report, signal: stopper.signal });
  if (running.get(screen) !== stopper) return undefined;

  running.delete(screen);
  markBusy(screen, false);
  if (document.activeElement === stop && starter instanceof HTMLElement) starter.focus();
  panel.hidden = true;
  if (stopper.signal.reason === OUTDATED) return undefined;
  element(`#${screen}-problem`).innerHTML = reply.problem ?? "";
  element(`#${screen}-notes`).innerHTML = reply.stopped ? "<p>Stopped.</p>" : (reply.notes ?? "");
  show(reply.parts);
  if (reply.download && reply.content) download(reply.download, reply.content);
  return reply.parts && reply;
}

/**
 * Make a button start some work. It keeps the focus meanwhile, which a disabled one would lose.
 * @param {HTMLElement} button
 * @param {() => unknown} start
 */
export function starts(button, start) {
  button.classList.add("starts-work");
  button.addEventListener("click", () => button.ariaDisabled === "true" || start());
}

/**
 * @param {string} screen
 * @param {boolean} isBusy
 */
function markBusy(screen, isBusy) {
  for (const each of document.querySelectorAll(`#${screen} .starts-work`)) {
    each.setAttribute("aria-disabled", String(isBusy));
  }
}
