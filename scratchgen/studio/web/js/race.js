// The Race screen.

import { controls, element, job, show } from "studio/page.js";
import { clearOutcome, starts, stopWork, work } from "studio/work.js";

const verdict = element("#verdict");

/** @param {string} rates */
async function race(rates) {
  element("#start-race").focus(); // the button for a second race is about to go
  if (await work("race", job("race.run", { rates }))) verdict.focus();
}

export function startRace() {
  const startingLine = { "race-lanes": element(".lanes").innerHTML, "race-verdict": "" };
  addEventListener("formulachange", () => {
    stopWork("race");
    for (const each of ["race", "train"]) clearOutcome(each);
    show(startingLine);
  });
  starts(element("#start-race"), () => race("same"));
  verdict.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.rates) race(target.dataset.rates);
  });
  for (const button of controls("#train [data-job]")) {
    starts(button, () => work("train", job(button.dataset.job ?? "")));
  }
}
