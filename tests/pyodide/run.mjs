// Usage: node run.mjs WHEEL. Installs the wheel in Pyodide and runs checks.py there.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
pyodide.unpackArchive(new Uint8Array(readFileSync(process.argv[2])), "wheel", { extractDir });
try {
  const checks = readFileSync(new URL("checks.py", import.meta.url), "utf8");
  pyodide.runPython(checks, { filename: "checks.py" });
} catch (error) {
  console.error(error.message); // left to Node, this comes after a megabyte of minified source
  process.exitCode = 1;
}
