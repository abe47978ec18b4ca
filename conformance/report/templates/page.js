// Case text is untrusted, so it enters the page as text nodes and in no other way.
// The address holds all the state, as in #failures?patcher=mine&open=CASE&by=mine.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
const list = byId("list");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A header sticks to the window only if nothing around its table scrolls, so a table gets a
// scrolling box of its own only while it is too wide.
function fitTables() {
  for (const box of document.querySelectorAll(".scroll")) {
    const fits = box.firstElementChild.offsetWidth <= box.offsetWidth;
    box.classList.toggle("fits", fits);
    if (fits) box.removeAttribute("tabindex");
    else box.tabIndex = 0;
  }
}
fitTables();
addEventListener("resize", fitTables);

const packed = Uint8Array.from(atob(byId("data").textContent), (c) => c.charCodeAt(0));
const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const data = await new Response(stream).json();
const cases = new Map(data.cases);
const families = new Map(data.families);
const subject = byId("data").dataset.subject;
const failures = data.failures
  .map((places) => Object.fromEntries(data.fields.map((name, at) => [name, data.texts[places[at]]])))
  .sort((a, b) => (b.patcher === subject) - (a.patcher === subject));

// The text stays as it is, so that it can be copied: the marks are only style.
function marked(text, hasSigns) {
  const nodes = [];
  for (const line of text.split(/(?<=\n)/)) {
    const body = line.replace(/(\\r)?( \[no newline\])?\n?$/, "");
    let end = body.length;
    while (end > (hasSigns ? 1 : 0) && " \t".includes(body[end - 1])) end -= 1;
    const spaces = [...body.slice(end)].map((c) =>
      element("span", { className: c === " " ? "space" : "space tab" }, c));
    nodes.push(body.slice(0, end), ...spaces, line.slice(body.length));
  }
  return nodes;
}

function pane(title, text, hasSigns = false) {
  const pre = element("pre", { tabIndex: 0 }, ...marked(text, hasSigns));
  pre.normalize();
  return element("section", {}, element("h4", {}, title), pre);
}

function rerun(failure) {
  const command = element("code", {}, failure.rerun);
  const button = element("button", { type: "button" }, "Copy command");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(failure.rerun);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: copy it by hand";
    }
  });
  const link = element("a", { className: "permalink", href: address(failure) }, "Link to this failure");
  return element("p", { className: "rerun" }, command, button, link);
}

function evidence(failure) {
  const parts = (cases.get(failure.case) ?? []).map(([title, place]) => [title, data.texts[place]]);
  const [about, expected, ...given] = parts;
  const before = given.filter(([title]) => title.startsWith("Before"));
  const family = families.get(failure.family);
  // The case's own sentence, if it has one, comes before the one on how it was applied.
  const [, own, how] = /^(.*?)\s*(Applied \w+, with fuzz \d+\.)?$/s.exec(about?.[1] ?? "");
  const notes = [
    [`Family ${failure.family}`, family],
    failure.expects === "refuse" ? ["Why it must be refused", own || family || "not stated."] : ["This case", own],
  ].filter(([, text]) => text).map(([title, text]) => element("div", {}, element("b", {}, `${title}: `), text));
  const panes = [
    ...given.filter((part) => !before.includes(part)).map((part) => pane(...part)),
    expected && pane(...expected, true),
    pane("Actual", failure.actual, true),
    failure.mismatch && pane("From expected to actual", failure.mismatch, true),
    failure.message && pane("The patcher said", failure.message),
    ...before.map((file) => pane(...file)),
  ];
  return [
    element("div", { className: "about" }, ...notes, how ?? ""),
    rerun(failure),
    element("div", { className: "panes" }, ...panes.filter(Boolean)),
  ];
}

function entry(failure) {
  const apart = { policy: " (a policy case)", rejected: " (a rejected call)" }[failure.group] ?? "";
  const title = `${failure.patcher}: ${failure.outcome} on ${failure.case}${apart}`;
  const summary = element("summary", {}, title);
  const details = element("details", {}, summary);
  details.fill = () => details.childElementCount > 1 || details.append(...evidence(failure));
  details.addEventListener("toggle", details.fill);
  summary.addEventListener("click", () => remember(address(details.open ? null : failure)));
  return details;
}

let matching = [];
const chosen = () => Object.fromEntries(new FormData(form));
const usualGroup = failures.some((one) => one.group === "scored") || !failures.length ? "scored" : "all";

function address(failure, place = "failures") {
  const state = Object.entries(chosen())
    .filter(([name, value]) => value && (name !== "group" || value !== usualGroup));
  if (failure) state.push(["open", failure.case], ["by", failure.patcher]);
  return `#${place}${state.length ? "?" : ""}${new URLSearchParams(state)}`;
}

const remember = (hash) => history.replaceState(null, "", hash);

function showUpTo(count) {
  for (const failure of matching.slice(list.childElementCount, count)) list.append(entry(failure));
  byId("more").hidden = count >= matching.length;
}

function filter() {
  const { case: search, group, ...exact } = chosen();
  const words = search.toLowerCase().split(/\s+/);
  const inGroup = (failure) => group === "all" || failure.group === group;
  const anywhere = failures.filter((failure) =>
    words.every((word) => failure.case.toLowerCase().includes(word))
    && Object.entries(exact).every(([name, value]) => !value || failure[name] === value));
  matching = anywhere.filter(inGroup);
  const others = anywhere.length - matching.length;
  byId("count").textContent = `${matching.length} of ${failures.filter(inGroup).length} failures`
    + (others ? `. Set cases to "all" for ${others} more, which count in another table.` : "");
  list.replaceChildren();
  showUpTo(PAGE);
}

function follow(event) {
  const [place, query] = location.hash.slice(1).split("?");
  if (event && query === undefined) {
    remember(address(null, place)); // a move within the page keeps the filters
    return;
  }
  const state = new URLSearchParams(query);
  for (const field of form.elements) {
    const value = state.get(field.name) ?? (field.name === "group" ? usualGroup : "");
    const isNew = field.options && ![...field.options].some((option) => option.value === value);
    if (isNew) field.add(new Option(value, value));
    field.value = value;
  }
  filter();
  const at = matching.findIndex((one) => one.case === state.get("open") && one.patcher === state.get("by"));
  showUpTo(Math.max(PAGE, at + 1));
  const details = list.children[at];
  if (details) {
    details.fill();
    details.open = true;
    details.firstElementChild.focus({ preventScroll: true });
  } else if (event && place === "failures") {
    form.elements.group.focus({ preventScroll: true });
  }
  (details ?? (query === undefined ? null : byId(place)))?.scrollIntoView();
}

for (const select of form.querySelectorAll("select:not([name=group])")) {
  for (const value of [...new Set(failures.map((one) => one[select.name]))].sort()) {
    select.add(new Option(value, value));
  }
}
form.addEventListener("input", () => {
  filter();
  remember(address());
});
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => {
  const shown = list.childElementCount;
  showUpTo(shown + PAGE);
  list.children[shown].firstElementChild.focus();
});
addEventListener("hashchange", follow);
if (location.hash.includes("open=")) history.scrollRestoration = "manual";
follow();
