// The My project screen.

import { controls, element, job, show } from "studio/page.js";
import { clearOutcome, starts, stopWork, work } from "studio/work.js";

const PROJECT = /\.(sb[23]?|sprite[23])$/i;
const DATA = /\.(csv|tsv|txt|xlsx?|ods)$/i;

const screen = element("#project");

/** @type {Record<string, File>} */
let files = {};

/** @param {boolean} isOpen */
function setOpen(isOpen) {
  for (const id of ["#copy", "#project-results"]) element(id).hidden = !isOpen;
  screen.classList.toggle("open", isOpen);
  element("#project-name").textContent = isOpen
    ? files.project.name
    : "Drop your Scratch project here";
  element("#project-choose").textContent = isOpen ? "Choose another" : "Choose a file";
}

async function look(hasNewFiles = false) {
  stopWork("copy");
  clearOutcome("copy");
  show({ "project-activations": "", "project-diagnosis": "" });
  await work("project", job("project.look", { "new files": hasNewFiles ? "yes" : "" }, files), {
    onParts: (parts) => "project-setup" in parts && setOpen(true),
  });
}

/**
 * @param {File | undefined} project
 * @param {File[]} data
 */
function take(project, data) {
  if (project) {
    files = { project };
    show({ "project-setup": "" });
    setOpen(false);
  }
  for (const file of data) files[`data ${file.name}`] = file;
  if (project || data.length) look(true);
}

/** @param {FileList | null | undefined} list */
function takeAny(list) {
  const given = [...(list ?? [])];
  const isOpen = screen.classList.contains("open");
  const project =
    given.find((file) => PROJECT.test(file.name)) ??
    given.find((file) => !(isOpen && DATA.test(file.name)));
  take(
    project,
    given.filter((file) => file !== project),
  );
}

/**
 * @param {string} selector
 * @param {(list: FileList | null) => void} use
 */
function onChosen(selector, use) {
  const input = element(selector, HTMLInputElement);
  input.addEventListener("change", () => {
    use(input.files);
    input.value = ""; // so that the same file can be chosen again, once it is mended
  });
}

export function startProject() {
  onChosen("#project-file", takeAny);
  onChosen("#data-file", (list) => take(undefined, [...(list ?? [])]));
  element("#add-data").addEventListener("click", () => element("#data-file").click());
  starts(element("#look-again"), look);
  for (const button of controls("#copy [data-job]")) {
    starts(button, () => work("copy", job(button.dataset.job ?? "", {}, files)));
  }
  // A file dropped anywhere comes here. The browser would otherwise leave the page to open it.
  for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      element("#drop").classList.toggle("over", kind === "dragover");
      if (kind !== "drop") return;
      element('nav [data-screen="project"]').click();
      takeAny(event.dataTransfer.files);
    });
  }
}
