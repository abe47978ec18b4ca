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
  let call, started = performance.now();
  const seconds = () => (performance.now() - started) / 1000;
  try {
    call = await prepare(request);
    if (!call) return { status: "unsupported", seconds: 0 };
    started = performance.now();
    await call();
    return { status: "applied", seconds: seconds() };
  } catch (error) {
    const broke = !call || FAULTS.some((fault) => error instanceof fault);
    return { status: broke ? "crashed" : "refused", message: error.message, seconds: seconds() };
  }
}

exports.serve = async (version, takes, prepare) => {
  say({ protocol: 2, version, takes });
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    say({ id: request.id, ...(await answer(prepare, request)) });
  }
};
