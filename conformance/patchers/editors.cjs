// The worker for agents' editing tools:  node editors.cjs DIRECTORY-OF-THE-PACKAGE VERSION NAME
// Each is the whole tool that the agent's model calls, so it reads and writes the file itself.
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { serve } = require("./serving.cjs");

const [directory, version, name] = process.argv.slice(2);
const load = (file) => import(pathToFileURL(path.join(directory, file)));
const read = (request) => fs.readFileSync(request.input, "utf8");

async function gemini() {
  const { Config, EditTool } = await load("dist/index.js");
  return serve(version, ["str-replace"], async (request) => {
    const config = new Config({
      sessionId: "conformance",
      targetDir: request.root,
      cwd: request.root,
      model: "none",
      debugMode: false,
      disableLLMCorrection: true,
      usageStatisticsEnabled: false,
      telemetry: { enabled: false },
    });
    await config.storage.initialize();
    const tool = new EditTool(config, config.getMessageBus());
    const edit = JSON.parse(read(request));
    const given = {
      file_path: path.join(request.root, edit.path),
      old_string: edit.old,
      new_string: edit.new,
      allow_multiple: edit.all,
      instruction: "Make the edit.",
    };
    return async () => {
      const { error } = await tool.validateBuildAndExecute(given, new AbortController().signal);
      if (error) throw new Error(error.message);
    };
  });
}

// Its input is a path and a list of edits: see EditListWorker in calls.py.
async function pi() {
  const { createEditTool } = await load("dist/index.js");
  return serve(version, ["str-replace", "json-edit"], (request) => {
    const tool = createEditTool(request.root);
    const call = JSON.parse(read(request));
    if (call.edits.some((edit) => edit.all)) return null;
    const edits = call.edits.map((edit) => ({ oldText: edit.old, newText: edit.new }));
    return () => tool.execute("call", { path: call.path, edits });
  });
}

async function cline() {
  const { createApplyPatchExecutor, createEditorExecutor } = await load("dist/index.js");
  const [applyPatch, editor] = [createApplyPatchExecutor(), createEditorExecutor()];
  return serve(version, ["str-replace", "v4a"], (request) => {
    const input = read(request);
    if (request.format === "v4a") return () => applyPatch({ input }, request.root, {});
    const edit = JSON.parse(input);
    const given = { path: edit.path, old_text: edit.old, new_text: edit.new };
    return edit.all ? null : () => editor(given, request.root, {});
  });
}

({ gemini, pi, cline })[name]();
