"use strict";

const PAUSE = 350; // milliseconds after the last key
const element = (id) => document.getElementById(id);
const tabs = document.querySelectorAll("[data-view]");
let view = "conclusions";
let timer;
let running = false;
let outdated = false;

async function call(path, request) {
  try {
    // A page that was opened with a password in its address cannot fetch relative to that address.
    const address = new URL(path, location.origin + location.pathname);
    const response = await fetch(address, request && { method: "POST", body: JSON.stringify(request) });
    const result = await response.json();
    return response.ok ? result : { problems: [{ severity: "error", text: result.error }] };
  } catch {
    return { problems: [{ severity: "error", text: "The server does not answer." }] };
  }
}

function line(text, kind, action) {
  const button = document.createElement("button");
  button.textContent = text;
  button.className = kind;
  button.addEventListener("click", action);
  return button;
}

function goTo({ file, line, column }) {
  if (file !== "rules" && file !== "facts") return;
  const editor = element(file);
  const above = editor.value.split("\n").slice(0, line - 1);
  const start = above.reduce((length, text) => length + text.length + 1, Math.max(column - 1, 0));
  editor.setSelectionRange(start, start + 1);
  editor.focus();
}

function explain(literal) {
  element("query").value = literal;
  choose("explanation");
}

function show({ text = "", rows = [], problems = [] }) {
  element("problems").replaceChildren(...problems.map((each) => line(each.text, each.severity, () => goTo(each))));
  element("text").textContent = text;
  element("rows").replaceChildren(...rows.map((row) => line(row.literal, row.status, () => explain(row.literal))));
  element("output").setAttribute("aria-busy", "false");
}

// One request is out at a time, and only the answer to the latest text is shown.
async function run() {
  timer = undefined;
  outdated = true;
  if (running) return;
  running = true;
  let result;
  while (outdated) {
    outdated = false;
    const fields = ["rules", "facts", "query", "target"].map((id) => [id, element(id).value]);
    result = await call("playground/run", { view, ...Object.fromEntries(fields) });
  }
  running = false;
  if (timer === undefined) show(result);
}

function schedule(pause) {
  element("output").setAttribute("aria-busy", "true");
  clearTimeout(timer);
  timer = setTimeout(run, pause);
}

function choose(chosen) {
  view = chosen;
  for (const tab of tabs) tab.setAttribute("aria-pressed", String(tab.dataset.view === view));
  element("target").hidden = view !== "code";
  schedule(0);
}

function remember() {
  sessionStorage.setItem("scratch", JSON.stringify({ rules: element("rules").value, facts: element("facts").value }));
}

async function start() {
  element("output").setAttribute("aria-busy", "true");
  const source = JSON.parse(sessionStorage.getItem("scratch")) ?? (await call("playground/source"));
  if (source.problems) return show(source);
  element("rules").value = source.rules;
  element("facts").value = source.facts;
  element("query").value = "";
  choose("conclusions");
}

for (const tab of tabs) tab.addEventListener("click", () => choose(tab.dataset.view));
for (const id of ["rules", "facts", "query"]) element(id).addEventListener("input", () => schedule(PAUSE));
for (const id of ["rules", "facts"]) element(id).addEventListener("input", remember);
element("target").addEventListener("change", () => schedule(0));
element("reset").addEventListener("click", () => {
  if (sessionStorage.getItem("scratch") && !confirm("Discard your edits?")) return;
  sessionStorage.removeItem("scratch");
  start();
});
start();
