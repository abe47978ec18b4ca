// The worker for jsdiff:  node jsdiff.cjs DIRECTORY-OF-THE-PACKAGE VERSION
// applyPatch edits one text, so this reads each file, and writes them once all of them fit.
// Renames, copies and modes are carried out as jsdiff's README tells its callers to.
const { isUtf8 } = require("node:buffer");
const fs = require("node:fs");
const path = require("node:path");
const { serve } = require("./serving.cjs");
const { applyPatch, parsePatch, reversePatch } = require(process.argv[2]);

// Latin-1 gives each byte a character, so bytes that are not UTF-8 come back as they were.
const read = (file) => fs.readFileSync(file, "latin1");

// jsdiff decodes a name that git quoted, and leaves any other as it was read.
function decoded(name) {
  const bytes = Buffer.from(name, "latin1");
  return bytes.toString("latin1") === name && isUtf8(bytes) ? bytes.toString() : name;
}

// What a name means, and where it may lead, is left to jsdiff's caller.
function locate(root, name, stamp) {
  if (!name || name === "/dev/null" || /^19(70-01-01|69-12-31)/.test(stamp)) return null;
  const file = path.resolve(root, decoded(name.replace(/^[ab]\//, "")));
  let existing = file;
  while (!fs.existsSync(existing)) existing = path.dirname(existing);
  const isInside = (fs.realpathSync(existing) + "/").startsWith(fs.realpathSync(root) + "/");
  if (!isInside || /(^|\/)\.git\//i.test(name)) throw new Error(`${name} is out of bounds`);
  return file;
}

const saysSomething = (patch) =>
  patch.hunks.length || patch.isRename || patch.isCopy || patch.isBinary || patch.oldMode || patch.newMode;

// For each file, its new content and mode, or null to delete it.
function plan({ root, reverse }, text) {
  const patches = parsePatch(text).filter(saysSomething);
  if (!patches.length) throw new Error("no hunk found");
  const planned = new Map();
  const exists = (file) => (planned.has(file) ? planned.get(file) !== null : fs.existsSync(file));
  const onDisk = (file) => ({ content: read(file), mode: fs.statSync(file).mode });
  for (const patch of reverse ? reversePatch(patches) : patches) {
    if (patch.isBinary) throw new Error("a binary change has no hunks");
    if (/^1[26]/.test(patch.oldMode ?? patch.newMode)) throw new Error("it is not a plain file");
    const from = patch.isCreate ? null : locate(root, patch.oldFileName, patch.oldHeader);
    const to = patch.isDelete ? null : locate(root, patch.newFileName, patch.newHeader);
    if (!from && !to) throw new Error("no file is named");
    if (!from && exists(to)) throw new Error(`${patch.newFileName} exists`);
    // A rename or a copy starts from the file as it was, so that two files can swap names.
    const travels = patch.isRename || patch.isCopy;
    const file = to && (travels || !from || !exists(from)) ? to : from;
    const old = travels ? onDisk(from) : from ? (planned.get(file) ?? onDisk(file)) : { content: "" };
    const content = applyPatch(old.content, patch);
    if (content === false || (!to && content)) throw new Error("a hunk does not fit");
    if (patch.isRename && !planned.has(from)) planned.set(from, null);
    planned.set(file, to && { content, mode: patch.newMode ? parseInt(patch.newMode, 8) : old.mode });
  }
  return planned;
}

function write(planned) {
  for (const [file, entry] of planned) if (!entry) fs.rmSync(file, { force: true });
  for (const [file, entry] of planned) {
    if (!entry) continue;
    if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) fs.rmdirSync(file); // emptied above
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, entry.content, "latin1");
    if (entry.mode) fs.chmodSync(file, entry.mode & 0o777);
  }
}

serve(process.argv[3], ["unified", "reverse"], (request) => {
  const text = read(request.input);
  return () => write(plan(request, text));
});
