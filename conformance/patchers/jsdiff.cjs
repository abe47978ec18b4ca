// The worker for jsdiff:  node jsdiff.cjs DIRECTORY-OF-THE-PACKAGE VERSION
// applyPatch edits one text, so this reads each file, and writes them once all of them fit.
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const { applyPatch, parsePatch, reversePatch } = require(process.argv[2]);

// Latin-1 gives each byte a character, so bytes that are not UTF-8 come back as they were.
const read = (file) => fs.readFileSync(file, "latin1");

// What a name means, and where it may lead, is left to jsdiff's caller.
function locate(root, name, stamp) {
  if (!name || name === "/dev/null" || /^19(70-01-01|69-12-31)/.test(stamp)) return null;
  const file = path.resolve(root, Buffer.from(name.replace(/^[ab]\//, ""), "latin1").toString());
  let existing = file;
  while (!fs.existsSync(existing)) existing = path.dirname(existing);
  const isInside = (fs.realpathSync(existing) + "/").startsWith(fs.realpathSync(root) + "/");
  if (!isInside || /(^|\/)\.git\//i.test(name)) throw new Error(`${name} is out of bounds`);
  return file;
}

function plan({ root, reverse }, text) {
  const patches = parsePatch(text).filter((patch) => patch.hunks.length);
  if (!patches.length) throw new Error("no hunk found");
  const planned = new Map();
  const exists = (file) => (planned.has(file) ? planned.get(file) !== null : fs.existsSync(file));
  for (const patch of reverse ? reversePatch(patches) : patches) {
    const from = locate(root, patch.oldFileName, patch.oldHeader);
    const to = locate(root, patch.newFileName, patch.newHeader);
    if (!from && !to) throw new Error("no file is named");
    if (!from && exists(to)) throw new Error(`${patch.newFileName} exists`);
    const file = to && (!from || !exists(from)) ? to : from;
    const result = applyPatch(from ? (planned.get(file) ?? read(file)) : "", patch);
    if (result === false || (!to && result)) throw new Error("a hunk does not fit");
    planned.set(file, to ? result : null);
  }
  return planned;
}

function apply(request, text) {
  let planned;
  try {
    planned = plan(request, text);
  } catch (error) {
    // jsdiff rejects a patch with a plain Error.
    return { status: error.name === "Error" ? "refused" : "crashed", message: error.message };
  }
  for (const [file, content] of planned) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file, { force: true });
    else fs.writeFileSync(file, content, "latin1");
  }
  return { status: "applied" };
}

const say = (message) => console.log(JSON.stringify(message));
say({ protocol: 2, version: process.argv[3], takes: ["unified", "reverse", "no-git-extensions"] });
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  const text = read(request.input);
  const started = performance.now();
  const reply = apply(request, text);
  say({ id: request.id, ...reply, seconds: (performance.now() - started) / 1000 });
});
