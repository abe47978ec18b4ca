// The worker's end of the protocol, for the peers on npm.
const readline = require("node:readline");

const send = process.stdout.write.bind(process.stdout);
const say = (message) => send(JSON.stringify(message) + "\n");
// Whatever a library prints must not be taken for a reply.
process.stdout.write = process.stderr.write.bind(process.stderr);

// A peer declines an edit with a plain Error. These mean that it broke instead.
const FAULTS = [TypeError, RangeError, ReferenceError, SyntaxError];

// `prepare` turns a request into the call to time, or into null if the peer has no such call.
async function answer(prepare, request) {
  let started = performance.now();
  const reply = (status, message) => ({ status, message, seconds: (performance.now() - started) / 1000 });
  try {
    const call = await prepare(request);
    if (!call) return reply("unsupported");
    started = performance.now();
    await call();
    return reply("applied");
  } catch (error) {
    return reply(FAULTS.some((fault) => error instanceof fault) ? "crashed" : "refused", error.message);
  }
}

exports.serve = async (version, takes, prepare) => {
  say({ protocol: 2, version, takes });
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    say({ id: request.id, ...(await answer(prepare, request)) });
  }
};
