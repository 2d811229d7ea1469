// Runs precompile.py in Pyodide, on the sources.zip of the current folder.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL(process.argv[2]).href);
const pyodide = await loadPyodide();
pyodide.FS.writeFile("sources.zip", readFileSync("sources.zip"));
try {
  const script = readFileSync(new URL("precompile.py", import.meta.url), "utf-8");
  pyodide.runPython(`${script}\nprecompile()`);
} catch (error) {
  console.error(String(error)); // or Node would print all of Pyodide's one line of source
  process.exit(1);
}
for (const name of ["python_stdlib.zip", "site.zip"]) {
  writeFileSync(name, pyodide.FS.readFile(name));
}
