// Reading the page's controls, and putting Python's answers into it.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function element(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (found);
}

/** @param {string} selector */
export function controls(selector) {
  return /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);
}

/**
 * A job, with all the named controls as they stand.
 * @param {string} name
 * @param {Record<string, string>} [more]
 * @param {Record<string, File>} [files]
 * @returns {Job}
 */
export function job(name, more = {}, files = {}) {
  const named = controls(":is(input, textarea, select)[name]:not([type=radio]:not(:checked))");
  const fields = Object.fromEntries(named.map((each) => [each.name, each.value]));
  return { job: name, fields: { ...fields, ...more }, files };
}

/** @param {Parts} [parts] */
export function show(parts = {}) {
  for (const [name, html] of Object.entries(parts)) {
    for (const each of document.querySelectorAll(`[data-part="${name}"]`)) each.innerHTML = html;
  }
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
