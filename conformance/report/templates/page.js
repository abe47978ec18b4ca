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
    const fits = box.firstElementChild.offsetWidth <= box.parentElement.offsetWidth;
    // Focus must stop short of the first column, which stays put.
    const first = box.querySelector("td");
    box.style.scrollPaddingLeft = getComputedStyle(first).position === "sticky" ? `${first.offsetWidth}px` : "";
    box.classList.toggle("fits", fits);
    if (fits) box.removeAttribute("tabindex");
    else box.tabIndex = 0;
  }
}
fitTables();
addEventListener("resize", fitTables);
for (const fold of document.querySelectorAll(".fold")) fold.addEventListener("toggle", fitTables);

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
function marked(line, hasSign) {
  const body = line.replace(/(\\r)?( \[no newline\])?\n?$/, "");
  let end = body.length;
  while (end > (hasSign ? 1 : 0) && " \t".includes(body[end - 1])) end -= 1;
  const spaces = [...body.slice(end)].map((c) =>
    element("span", { className: c === " " ? "space" : "space tab" }, c));
  return [body.slice(0, end), ...spaces, line.slice(body.length)];
}

function pane(title, text, { hasSigns = false, numbered = false } = {}) {
  const pre = element("pre", { tabIndex: 0, className: numbered ? "numbered" : "" });
  for (const line of text ? text.split(/(?<=\n)/) : []) {
    const nodes = marked(line, hasSigns);
    if (numbered) pre.append(element("span", { className: "line" }, ...nodes));
    else pre.append(...nodes);
  }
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
  return element("p", { className: "rerun" }, ...(failure.rerun ? [command, button] : []), link);
}

function whatHappened({ outcome, expects }) {
  return {
    wrong: expects === "refuse"
      ? "It claimed success, but this edit had to be refused."
      : "It claimed success, but did not leave the expected bytes.",
    refused: "It refused and changed nothing, but this edit could be made.",
    partial: "It reported failure, but left changes behind.",
    crashed: "It crashed.",
    timeout: "It did not answer in time.",
  }[outcome];
}

function evidence(failure) {
  const parts = (cases.get(failure.case) ?? []).map(([title, place]) => [title, data.texts[place]]);
  const [about, expected, ...given] = parts;
  const before = given.filter(([title]) => title.startsWith("Before"));
  const family = families.get(failure.family);
  const notes = [
    [failure.patcher, whatHappened(failure)],
    [`Family ${failure.family}`, family],
    ["This case", about?.[1]],
  ].filter(([, text]) => text).map(([title, text]) => element("div", {}, element("b", {}, `${title}: `), text));
  const panes = [
    ...given.filter((part) => !before.includes(part)).map((part) => pane(...part)),
    expected && pane(...expected, { hasSigns: true }),
    pane("Actual", failure.actual, { hasSigns: true }),
    failure.mismatch && pane("From expected to actual", failure.mismatch, { hasSigns: true }),
    failure.message && pane("The patcher said", failure.message),
    ...before.map((file) => pane(...file, { numbered: true })),
  ];
  return [
    element("div", { className: "about" }, ...notes),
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

const remember = (hash) => history.replaceState(history.state, "", hash);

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
  byId("missing").hidden = true;
  list.replaceChildren();
  showUpTo(PAGE);
}

// Shows the failures that the address asks for, and returns the one that it opens.
function restore(query) {
  const state = new URLSearchParams(query);
  const [name, patcher] = [state.get("open"), state.get("by")];
  const wanted = failures.find((one) => one.case === name && one.patcher === patcher);
  for (const field of form.elements) {
    const value = state.get(field.name) ?? (field.name === "group" ? usualGroup : "");
    const isNew = field.options && ![...field.options].some((option) => option.value === value);
    if (isNew) field.add(new Option(value, value));
    field.value = value;
  }
  filter();
  if (wanted && !matching.includes(wanted)) { // the failure counts for more than the filters
    for (const field of form.elements) field.value = field.name === "group" ? "all" : "";
    filter();
  }
  if (name !== null && !wanted) {
    byId("missing").hidden = false;
    byId("missing").textContent = `This report has no failure of ${patcher ?? "that patcher"} on ${name}. `
      + "The patcher may be right on that case, or the case may not have been run.";
  }
  const at = matching.indexOf(wanted);
  showUpTo(Math.max(PAGE, at + 1, history.state?.shown ?? 0));
  const details = list.children[at];
  if (details) {
    details.fill();
    details.open = true;
  }
  return details;
}

function follow(event) {
  const [place, query] = location.hash.slice(1).split("?");
  const left = history.state; // where the reader was, if this is a step back or forward
  if (event && !left && query === undefined) {
    remember(address(null, place)); // a move within the page keeps the filters
    return;
  }
  const details = restore(query);
  if (left) {
    document.links[left.link]?.focus({ preventScroll: true });
    scrollTo(0, left.top);
    history.replaceState(null, ""); // it is stale as soon as the reader moves on
    return;
  }
  if (details) details.firstElementChild.focus({ preventScroll: true });
  else if (event && place === "failures") form.elements.group.focus({ preventScroll: true });
  const notice = byId("missing").hidden ? null : byId("missing");
  (details ?? notice ?? (query === undefined ? null : byId(place)))?.scrollIntoView();
}

// The list is drawn again on the way back, so the browser cannot find the reader's place alone.
function notePlace(event) {
  const link = [...document.links].indexOf(event.target.closest("a"));
  if (link >= 0) history.replaceState({ top: scrollY, link, shown: list.childElementCount }, "");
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
addEventListener("click", notePlace);
addEventListener("hashchange", follow);
if (location.hash.includes("open=")) history.scrollRestoration = "manual";
follow();
