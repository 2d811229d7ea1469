// Starts Pyodide from the files that the page carries, and passes jobs to Python.

/** @param {FromWorker} message */
const send = (message) => postMessage(message);

/** @param {string} base64 */
async function unpacked(base64) {
  const packed = await fetch(`data:application/gzip;base64,${base64}`);
  return new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** @param {ArrayBuffer} source */
function imported(source) {
  // A page that was opened from a disk may not import from a blob.
  return import(`data:text/javascript,${encodeURIComponent(new TextDecoder().decode(source))}`);
}

/** @param {Record<string, string>} carried */
async function start(carried) {
  const files = Object.fromEntries(
    Object.entries(carried).map(([name, base64]) => [name, unpacked(base64)]),
  );
  const home = "https://studio.invalid/"; // never asked: Pyodide's requests end just below
  globalThis.fetch = async (address) =>
    new Response(await files[String(address).replace(home, "")], {
      headers: { "Content-Type": "application/wasm" },
    });
  const { loadPyodide } = await imported(await files["pyodide.mjs"]);
  const pyodide = await loadPyodide({
    indexURL: home,
    createPyodideModule: (await imported(await files["pyodide.asm.mjs"])).default,
  });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await files["site.zip"], "zip", { extractDir });
  return pyodide.pyimport("scratchgen.studio.jobs.dispatch").answer_worker;
}

/** @param {File} file */
function contentOf(file) {
  try {
    return [new FileReaderSync().readAsArrayBuffer(file)];
  } catch {
    return []; // it is a folder, or has been moved or saved again
  }
}

/** @type {ReturnType<typeof start>} */
let python;

/** @param {MessageEvent<Job | {carried: Record<string, string>}>} event */
globalThis.onmessage = async ({ data }) => {
  try {
    if ("carried" in data) {
      python = start(data.carried);
      await python;
      return;
    }
    const uploads = Object.entries(data.files).map(([field, file]) => ({
      field,
      name: file.name,
      size: file.size,
      read: () => contentOf(file),
    }));
    const report = (/** @type {string} */ json) => send({ progress: JSON.parse(json) });
    const [json, content] = (await python)(data.job, JSON.stringify(data.fields), uploads, report);
    send({ reply: { ...JSON.parse(json), content } });
  } catch (error) {
    send({ crash: String(error) });
  }
};
