// Case text is untrusted, so it enters the page as text nodes and in no other way.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const packed = Uint8Array.from(atob(byId("data").textContent), (c) => c.charCodeAt(0));
const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const data = await new Response(stream).json();
const cases = new Map(data.cases);
const failures = data.failures.map((places) =>
  Object.fromEntries(data.fields.map((name, index) => [name, data.texts[places[index]]])));

function evidence(failure) {
  const parts = (cases.get(failure.case) ?? []).map(([title, place]) => [title, data.texts[place]]);
  const [about, input, expected, ...before] = parts;
  const said = failure.message && ["The patcher said", failure.message];
  const mismatch = failure.mismatch && ["From expected to actual", failure.mismatch];
  const shown = [input, expected, ["Actual", failure.actual], mismatch, said, ...before].filter(Boolean);
  const panes = element("div", ...shown.map(([title, text]) =>
    element("section", element("h4", title), element("pre", text))));
  panes.className = "panes";
  return [element("p", about?.[1] ?? ""), panes];
}

function entry(failure) {
  const policy = failure.basis === "policy" ? " (a policy case, not scored)" : "";
  const title = `${failure.patcher}: ${failure.outcome} on ${failure.case}${policy}`;
  const details = element("details", element("summary", title));
  details.addEventListener("toggle", () => details.append(...evidence(failure)), { once: true });
  return details;
}

let matching = [];

function showMore() {
  const shown = byId("list").childElementCount;
  byId("list").append(...matching.slice(shown, shown + PAGE).map(entry));
  byId("more").hidden = shown + PAGE >= matching.length;
}

function filter() {
  const { case: search, ...chosen } = Object.fromEntries(new FormData(form));
  matching = failures.filter((failure) => failure.case.includes(search)
    && Object.entries(chosen).every(([name, value]) => !value || failure[name] === value));
  byId("count").textContent = `${matching.length} of ${failures.length} failures`;
  byId("list").replaceChildren();
  showMore();
}

const cells = [...document.querySelectorAll(".heat a")];
for (const select of form.querySelectorAll("select")) {
  const values = [...failures, ...cells.map((cell) => cell.dataset)].map((one) => one[select.name]);
  for (const value of [...new Set(values)].filter(Boolean).sort()) select.add(new Option(value, value));
}
for (const cell of cells) {
  cell.addEventListener("click", () => {
    form.reset();
    form.elements.patcher.value = cell.dataset.patcher;
    form.elements.family.value = cell.dataset.family;
    filter();
  });
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
filter();
