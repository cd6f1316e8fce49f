"use strict";
// The address is the only state: every click changes it, and `draw` makes the page match it.
// It holds the filters, the open `run`, its `step`, and in a comparison the run `beside` it.
// Users' text enters the page only as text nodes.
const FILTERS = ["q", "outcome", "tool", "errors", "tag", "change", "expected", "chosen"];
const MOST_SNIPPETS = 3, MOST_WITH_SNIPPETS = 150;  // in one run; runs that get them
const HEADINGS = 80;  // pixels that the headings of a run and a sub-agent may cover
const PROSE = new Set(["user", "assistant", "reasoning", "verdict", "stop"]);
const FOLDED = new Set(["system", "note", "skill", "reasoning", "call", "result", "error", "refused", "tool"]);
const BASES = {fact: "fault", judged: "fault, by a model", warning: "finding", lead: "lead"};
const NAMES = {agent: "sub-agent", history: "history", unanswered: "no result"};

const $ = id => document.getElementById(id);
const {runs, texts} = JSON.parse($("data").textContent);
const named = new Map(runs.map(run => [run.name, run]));
const [form, viewer, panes] = ["filters", "viewer", "panes"].map($);
const pageTitle = document.title;
const rows = [...document.querySelectorAll(".row")].map(element => {
  const own = element.dataset.runs.split(" ").filter(Boolean).map(index => runs[index]);
  own.sort((a, b) => (a.side ?? "").localeCompare(b.side ?? "") || a.trial - b.trial);
  const row = {element, runs: own, head: element.querySelector(".head")};
  for (const run of own) run.row = row;
  return row;
});

let place, pattern, matches = [], drawn = {};

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}
const anchor = (href, className, ...children) => Object.assign(make("a", className, ...children), {href});
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
const flat = lines => lines.flatMap(line => line[4] ? [line, ...flat(line[4])] : [line]);
const stepName = key => /^\d/.test(key) ? `step ${parseInt(key)}` : key.replace(/^start.*/, "history").replace(/-\d.*/, "");

// One step may hold many calls, far apart. So its first line has the key `15`, and the next `15.2`.
function linesOf(run) {
  const seen = new Map();
  return run.flat ??= flat(run.lines).map((line, order) => {
    const [step] = line, count = seen.set(step, (seen.get(step) ?? 0) + 1).get(step);
    return Object.assign(line, {order, key: count > 1 ? `${step}.${count}` : step});
  });
}

// The address

const parse = hash => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const filtersOf = from => Object.fromEntries(FILTERS.filter(key => key in from).map(key => [key, from[key]]));

function address(to) {
  // In a cell of the matrix, an empty name means that there was no call.
  const kept = Object.entries(to).filter(([key, value]) => value || (value === "" && ["expected", "chosen"].includes(key)));
  return "#" + new URLSearchParams(kept).toString().replaceAll("%2F", "/");
}

function linkTo(run, step) {
  const beside = drawn.runs?.find(other => other.row === run.row && other.side !== run.side);
  return address({...filtersOf(place), run: run.name, beside: beside?.name, step});
}

function go(hash, {replace = false} = {}) {
  history[replace || hash === (location.hash || "#") ? "replaceState" : "pushState"](null, "", hash);
  draw();
}

function draw() {
  const section = /^#[a-z]+$/.test(location.hash) && $(location.hash.slice(1));
  place = section ? {} : parse(location.hash);
  const filters = address(filtersOf(place));
  if (filters !== drawn.filters) drawList();
  drawn.filters = filters;
  const run = named.get(place.run);
  const strange = Object.keys(place).find(key => ![...FILTERS, "run", "beside", "step"].includes(key));
  const missing = [place.run, place.beside].find(name => name && !named.has(name));
  const lost = missing ? `This page has no run “${missing}”.` : strange ? `This page has nothing at “${strange}”.` : "";
  say("lost", !run && lost && `${lost} The link may be to another page, or to an older one.`);
  if (run) return drawRun(run, lost);
  drawn.runs = drawn.key = undefined;
  document.title = pageTitle;
  viewer.close();
}

function say(id, message) {
  $(id).textContent = message || "";
  $(id).hidden = !message;
}

// Search

function patternOf(phrase = "") {
  // A phrase is found across line ends, and across the marks of code and bold that are not drawn.
  const pieces = phrase.replaceAll("`", "").trim().match(/\w+|\s+|[^]/gu);
  const source = piece => piece.trim() ? piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : "\\s+";
  return pieces && new RegExp(pieces.map(source).join("(?:`|\\*\\*)?"), "gi");
}
const holds = text => Boolean(pattern) && text.search(pattern) >= 0;

// The lines of a run that the filters point to, or null if they leave the run out.
function matchesIn(run, textHolds) {
  const {outcome, change, tag, tool, errors, expected, chosen} = place;
  if ((outcome && run.outcome !== outcome) || (change && run.change !== change)) return null;
  if (tag && !run.tags?.includes(tag)) return null;
  if (chosen !== undefined && !run.choices?.some(pair => pair[0] === expected && pair[1] === chosen)) return null;
  const uses = (kind, name) => linesOf(run).filter(line => line[1] === kind && (!name || line[2] === name));
  let lines = tool || errors ? uses(errors ? "error" : "call", tool) : null;
  if (lines && !lines.length) return null;
  if (pattern) {
    lines = linesOf(run).filter(line => textHolds(line[3]) || (line[1] !== "result" && holds(line[2])));
    if (!lines.length && !holds(run.name) && !run.tags?.some(holds)) return null;
  } else if (!lines && chosen !== undefined) {
    const blamed = line => run.notes.some(note => note.step === line[0]);
    const wanted = chosen ? uses("call", chosen) : linesOf(run).filter(line => line[1] === "assistant").slice(-1);
    lines = expected !== chosen && wanted.some(blamed) ? wanted.filter(blamed) : wanted;
  }
  return lines ?? [];
}

function drawList() {
  pattern = patternOf(place.q);
  for (const field of form.elements) {
    if (field.type === "checkbox") field.checked = Boolean(place[field.name]);
    else if (field.value !== (place[field.name] ?? "")) field.value = place[field.name] ?? "";
  }
  if ($("find").value !== (place.q ?? "")) $("find").value = place.q ?? "";
  const isFiltered = Object.keys(filtersOf(place)).length > 0;
  const known = new Map();
  const textHolds = index => known.get(index) ?? known.set(index, holds(texts[index])).get(index);
  let found = 0;
  matches = [];
  for (const row of rows) {
    row.hits?.remove();
    const hits = [];
    row.admitted = row.runs.filter(run => {
      const lines = isFiltered ? matchesIn(run, textHolds) : [];
      if (!lines) return false;
      for (const {key, order} of lines) matches.push({run, step: key, order});
      found += 1;
      if (isFiltered) hits.push(...snippets(run, lines, found <= MOST_WITH_SNIPPETS ? MOST_SNIPPETS : 0));
      return true;
    });
    row.element.hidden = isFiltered && !row.admitted.length;
    row.hits = hits.length ? row.element.appendChild(make("div", "hits", ...hits)) : null;
  }
  const all = plural(runs.length, form.dataset.noun);
  const cell = place.chosen === undefined ? "" : `Expected ${place.expected || "no call"}, chose ${place.chosen || "no call"}: `;
  const steps = matches.length ? `${plural(matches.length, "match")} in ` : "";
  $("count").textContent = isFiltered ? `${cell}${steps}${found.toLocaleString("en")} of ${all}` : all;
  $("clear").hidden = !isFiltered;
}

function snippets(run, lines, most) {
  const trial = run.trial ? `${run.side ? run.side + ", " : ""}trial ${run.trial}, ` : "";
  const links = lines.slice(0, most).map(({key: step, 1: kind, 2: label, 3: index}) => {
    const text = texts[index], from = Math.max(0, (pattern ? text.search(pattern) : 0) - 30);
    const words = (from ? "…" : "") + text.slice(from, from + 240 + (place.q?.length ?? 0));
    return anchor(linkTo(run, step), "hit", make("b", "", trial + stepName(step)),
      make("span", "muted", ...marked(label || (NAMES[kind] ?? kind))), make("span", "", ...marked(words, PROSE.has(kind))));
  });
  if (lines.length <= most) return links;
  const rest = `${trial}${plural(lines.length - most, most ? "more match" : "match")}`;
  return [...links, anchor(linkTo(run, lines[most].key), "hit", make("b", "", rest))];
}

// Text as nodes, with the phrase marked, and in prose with `code` and **bold** drawn.
function marked(text, isProse = false) {
  const found = pattern ? [...text.matchAll(pattern)].map(match => [match.index, match.index + match[0].length]) : [];
  const between = (start, end) => {
    const nodes = [];
    for (const [from, to] of found) {
      if (to <= start || from >= end) continue;
      nodes.push(text.slice(start, Math.max(start, from)), make("mark", "", text.slice(Math.max(start, from), start = Math.min(to, end))));
    }
    return [...nodes, text.slice(start, end)];
  };
  const nodes = [];
  let done = 0;
  for (const match of isProse ? text.matchAll(/(```[\w+-]*\n)([^]*?)\n?```|(`)([^`\n]+)`|(\*\*)(?=[^\s*\/])([^*\n]+)\*\*/g) : []) {
    const [opening, inside] = match.slice(1).filter(part => part !== undefined), start = match.index + opening.length;
    const element = make(match[5] ? "b" : "code", match[1] && "block", ...between(start, start + inside.length));
    nodes.push(...between(done, match.index), element);
    done = match.index + match[0].length;
  }
  return [...nodes, ...between(done, text.length)];
}

// One run

// A long text shows both its ends, unless the phrase is in it.
function body(text, isProse) {
  const element = make("div", isProse ? "said" : "raw");
  const ends = isProse ? 1200 : 600, lines = text.split("\n");
  const head = lines.slice(0, isProse ? 30 : 10).join("\n").slice(0, ends), tail = lines.slice(-10).join("\n").slice(-ends);
  const hidden = text.length - head.length - tail.length;
  const whole = () => element.replaceChildren(...marked(text, isProse));
  if (hidden < 300 || holds(text)) whole();
  else element.append(...marked(head, isProse), Object.assign(make("button", "more", `Show ${plural(hidden, "more character")}`), {onclick: whole}), ...marked(tail, isProse));
  return element;
}

// `details` that is filled when it first opens, so that a run of any length opens at once.
function fold(className, summary, content) {
  const element = make("details", className, make("summary", "", ...summary));
  element.unfold = () => {
    if (element.children.length === 1) for (const child of content()) element.append(child);
    element.open = true;
  };
  element.addEventListener("toggle", () => element.open ? element.unfold() : isInView(element) || element.scrollIntoView({block: "center"}));
  return element;
}

function drawLines(run, lines) {
  let previous;
  return lines.flatMap(line => {
    const [step, kind, label, index, below] = line, text = texts[index];
    const notes = run.notes.filter(note => note.step === step);
    const cause = kind === "agent" ? previous : undefined;
    const name = label && make("b", kind === "verdict" ? `badge ${label}` : "", ...marked(label));
    let content;
    if (below) {
      const inside = flat(below), errors = inside.filter(other => other[1] === "error").length;
      const size = plural(new Set(inside.map(([id]) => id)).size, "step") + (errors ? `, ${plural(errors, "error")}` : "");
      const untitled = kind === "part" ? `From ${stepName(below[0][0])}` : kind === "history" ? "What the agent was given" : "Unnamed";
      const back = cause ? anchor(linkTo(run, cause), "back", `↑ Back to ${stepName(cause)}, which began this sub-agent`) : "";
      content = fold("nest", [name || make("b", "", untitled), make("span", "muted", size, back && [", ", anchor(back.hash, "", `from ${stepName(cause)}`)])], () => [...drawLines(run, below), back]);
      content.keys = new Set(inside.map(other => other.key));
    } else if (FOLDED.has(kind) && text) {
      const isOutput = ["result", "error", "refused"].includes(kind);
      const preview = make("span", "preview", ...marked(text.slice(0, 240), PROSE.has(kind)));
      content = fold("fold", [!isOutput && name, preview], () => [body(text, PROSE.has(kind))]);
      if (kind === "error" || notes.length || holds(text)) content.unfold();
    } else {
      const isTold = kind === "verdict" && run.notes.length && run.trial && !holds(text);
      content = make("div", "plain", kind !== "result" && name, text ? !isTold && body(text, true) : (!name || kind === "result") && make("span", "muted", "(empty)"));
    }
    const number = anchor(linkTo(run, line.key), "number", /^\d+$/.test(step) ? step : "#");
    number.title = `Link to ${stepName(step)}`;
    const element = make("div", `line is-${kind} ${notes[0]?.basis ?? ""}`, number, make("span", "kind", NAMES[kind] ?? kind), content);
    element.line = line;
    if (kind !== "agent") previous = kind === "call" && line.key;
    if (line === run.parting) element.classList.add("parting");
    return line.key === step ? [...notes.map(drawNote), element] : [element];
  });
}

function drawNote({step, basis, title, reasons, cover}) {
  const element = make("div", `note ${basis}`, make("b", "", title), ...reasons.map(reason => make("p", "said", ...marked(reason, true))),
    cover && make("p", "muted", ...marked(cover, true)));
  element.dataset.about = step;
  return element;
}

function drawPane(run) {
  const trials = run.row.runs.filter(other => other.side === run.side);
  const chips = trials.length < 2 ? [] : trials.map(other => {
    const chip = anchor(linkTo(other), `badge ${other.outcome}`, other.trial);
    chip.title = `Trial ${other.trial}: ${other.outcome}`;
    chip.ariaCurrent = other === run;
    return chip;
  });
  const noted = run.notes.filter(note => note === run.notes.find(other => other.step === note.step));
  const jumps = noted.map(({step, basis}) =>
    anchor(linkTo(run, step), `badge ${basis}`, `${BASES[basis]}: ${stepName(step)}`));
  const heading = make("div", "heading", run.side && make("b", "side", run.side), run.outcome && make("span", `badge ${run.outcome}`, run.outcome),
    chips.length && make("span", "trials muted", "trial", chips), jumps.slice(0, 8), make("span", "preview", run.about));
  linesOf(run);
  return Object.assign(make("section", "pane", heading, drawLines(run, run.lines)), {run});
}

// Mark the first call in which two runs differ.
function findParting(both) {
  const [a, b] = both.map(run => linesOf(run).filter(line => line[1] === "call"));
  let at = 0;
  while (a[at] && b[at] && a[at][2] === b[at][2] && a[at][3] === b[at][3]) at += 1;
  [both[0].parting, both[1].parting] = [a[at], b[at]];
}

function drawRun(run, lost) {
  const others = run.row.runs.filter(other => other.side !== run.side);
  const beside = others.find(other => other.name === place.beside) ?? others.find(other => other.outcome !== run.outcome) ?? others[0];
  const shown = beside ? [run, beside].sort((a, b) => a.side.localeCompare(b.side)) : [run];
  const key = JSON.stringify([drawn.filters, ...shown.map(each => each.name)]);
  viewer.classList.toggle("both", Boolean(beside));
  if (!viewer.open) viewer.showModal();
  if (key !== drawn.key) {
    Object.assign(drawn, {key, runs: shown});
    if (beside) findParting(shown);
    $("viewer-title").textContent = beside ? run.task : run.name;
    document.title = `${$("viewer-title").textContent} · ${pageTitle}`;
    panes.replaceChildren(...shown.map(drawPane));
    panes.scrollTop = 0;
  }
  const pane = panes.children[shown.indexOf(run)];
  const blamed = run.notes.find(note => ["fact", "judged"].includes(note.basis));
  const step = place.step ?? matches.find(match => match.run === run)?.step ?? blamed?.step;
  const lines = step ? reveal(pane, step) : [];
  say("lost-step", lost || (place.step && !lines.length && `Run ${run.name} has no step “${place.step}”.`));
  point(run, lines);
  for (const line of lines) line.querySelector(":scope > details")?.unfold();
  const note = [...pane.querySelectorAll(".note")].find(each => each.dataset.about === step);
  const target = lines[0]?.querySelector(":scope > :not(.nest) > div mark, :scope > .plain mark") ?? note ?? lines[0];
  if (target && !isWellInView(target)) {
    panes.scrollTop += target.getBoundingClientRect().top - panes.getBoundingClientRect().top - panes.clientHeight / 4;
  }
  drawn.top = panes.scrollTop;
  for (const [id, by] of [["previous-run", -1], ["next-run", 1]]) $(id).disabled = !neighbour(by);
}

// The lines of a step, with every sub-agent around them opened.
function reveal(within, step) {
  for (const nest of within.querySelectorAll(":scope > .line > .nest")) {
    if (!nest.keys.has(step)) continue;
    nest.unfold();
    return reveal(nest, step);
  }
  return [...within.children].filter(({line}) => line?.[0] === step || line?.key === step);
}

function isInView(element) {
  const box = element.getBoundingClientRect(), frame = panes.getBoundingClientRect();
  return box.bottom > frame.top + HEADINGS / 2 && box.top < frame.bottom;
}

function isWellInView(element) {
  const depth = element.getBoundingClientRect().top - panes.getBoundingClientRect().top;
  return depth >= HEADINGS && depth < panes.clientHeight * 0.7;
}

function point(run, lines) {
  const {key: step, order = -1} = lines[0]?.line ?? {};
  for (const line of panes.querySelectorAll(".here")) line.classList.remove("here");
  for (const line of lines) line.classList.add("here");
  drawn.at = {run, step, order};
  const at = matches.findIndex(match => match.run === run && match.step === step);
  const count = matches.length.toLocaleString("en");
  $("position").textContent = at >= 0 ? `${at + 1} of ${count}` : matches.length || pattern ? plural(matches.length, "match") : "";
  $("previous-match").disabled = $("next-match").disabled = !matches.length;
}

// The address follows the reader to a line, and nothing moves.
function follow(element) {
  const {run} = element.closest(".pane");
  history.replaceState(null, "", linkTo(run, element.line.key));
  place = parse(location.hash);
  point(run, [element]);
}

function neighbour(by) {
  const listed = rows.filter(row => row.admitted.length || row === drawn.at.run.row);
  return listed[listed.indexOf(drawn.at.run.row) + by];
}

function openRow(row, options) {
  const usual = parse(row.head.hash);
  const run = row.admitted.find(each => each.name === usual.run) ?? row.admitted[0];
  go(run.name === usual.run ? address({...filtersOf(place), ...usual}) : linkTo(run), options);
}

// On from where the reader is, through every listed run, and round again.
function jump(by) {
  if (!matches.length) return;
  const rank = new Map(rows.flatMap(row => row.runs).map((run, index) => [run, index]));
  const here = viewer.open && drawn.at;
  const ahead = ({run, order}) => by * (rank.get(run) - rank.get(here.run) || order - here.order) > 0;
  const inOrder = by > 0 ? matches : matches.toReversed();
  const {run, step} = (here && inOrder.find(ahead)) || inOrder[0];
  go(linkTo(run, step), {replace: viewer.open});
}

function sortBy(heading) {
  const table = heading.closest("table"), tbody = table.tBodies[0];
  const size = row => {
    const [figure, unit] = row.cells[heading.cellIndex].textContent.replaceAll(",", "").replace("$", "").split(" ");
    return (parseFloat(figure) || 0) * ({ms: 0.001, min: 60}[unit] ?? 1);
  };
  tbody.append(...[...tbody.rows].sort((a, b) => size(b) - size(a)));
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", "descending");
}

// What the reader does

function followLink(link) {
  const to = parse(link.hash), row = link.matches(".head") && rows.find(each => each.head === link);
  if (row) return openRow(row);
  if (to.run) return go(address({...filtersOf(place), ...to}));
  if (!link.hash.includes("=")) return $(link.hash.slice(1)).scrollIntoView();
  go(address(to));
  $("browse").scrollIntoView();
  if (matches.length === 1) jump(1);
}

document.addEventListener("click", event => {
  const {target} = event, link = target.closest("a[href]"), line = target.closest(".line");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    followLink(link);
  } else if (target.matches(".sort")) sortBy(target.parentElement);
  else if (line) follow(line);
  else if (target === viewer && !getSelection().toString()) close();
});

// Typing one phrase is one entry in the history.
function filterBy(field, name) {
  const value = field.type === "checkbox" ? (field.checked ? "1" : "") : field.value;
  const open = viewer.open ? {run: place.run, beside: place.beside, step: !value && drawn.at.step} : {};
  go(address({...filtersOf(place), [name]: value, ...open}), {replace: name === "q" && Boolean(place.q && value)});
}
form.addEventListener("input", ({target}) => filterBy(target, target.name));
form.addEventListener("submit", event => event.preventDefault());
$("find").addEventListener("input", ({target}) => filterBy(target, "q"));
for (const field of [form.elements.q, $("find")]) {
  field.addEventListener("keydown", event => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    jump(event.shiftKey ? -1 : 1);
    if (viewer.open) $("find").focus();
  });
}

const close = () => go(address(filtersOf(place)));
$("close").onclick = close;
viewer.addEventListener("close", () => !viewer.open && named.has(place.run) && close());
$("previous-match").onclick = () => jump(-1);
$("next-match").onclick = () => jump(1);
$("previous-run").onclick = () => openRow(neighbour(-1));
$("next-run").onclick = () => openRow(neighbour(1));
$("copy").onclick = async ({target}) => {
  const url = new URL(linkTo(drawn.at.run, drawn.at.step), location.href).href;
  try {
    await navigator.clipboard.writeText(url);
    target.textContent = "Copied";
    setTimeout(() => target.textContent = "Copy link", 1500);
  } catch {
    prompt("Copy this link:", url);  // a page served over plain HTTP has no clipboard
  }
};

let settling;
panes.addEventListener("scroll", () => {
  clearTimeout(settling);
  settling = setTimeout(() => {
    if (!viewer.open || panes.scrollTop === drawn.top || [...panes.querySelectorAll(".here")].some(line => isInView(line))) return;
    const top = panes.getBoundingClientRect().top;
    const line = [...panes.querySelectorAll(".line:not(:has(> .nest[open]))")].find(each => each.checkVisibility() && each.getBoundingClientRect().bottom > top + HEADINGS);
    if (line) follow(line);
  }, 200);
});

addEventListener("popstate", draw);
draw();
if (drawn.filters !== "#" && performance.getEntriesByType("navigation")[0]?.type === "navigate") $("browse").scrollIntoView();
