// Comments on lines of a student's code.

import { $, $$ } from "./pages.js";
import { offerComments } from "./comments.js";

const LINES = "#answer [data-file] > [data-line]";
let editor = null; // the page's state, and what to call after an edit and to store it

function placeOf(line) {
  const { file, cell } = line.parentElement.dataset;
  return { file, cell: cell ? +cell : null, line: +line.dataset.line };
}

function isAt(comment, { file, cell, line }) {
  return comment.file === file && comment.cell === cell && comment.line === line;
}

export function showLineComments(page, edited, send) {
  editor = { page, edited, send };
  for (const note of $$(".note")) note.remove();
  for (const line of page.mark.lines.length ? $$(LINES) : []) {
    const comment = page.mark.lines.find((each) => isAt(each, placeOf(line)));
    if (comment) fieldUnder(line).value = comment.text;
  }
}

export function startChoosingLine() {
  choose($$(LINES).find((line) => line.textContent.trim()));
}

function choose(line) {
  if (!line) return;
  line.tabIndex = -1;
  line.focus();
}

function fieldUnder(line) {
  if (line.nextElementSibling?.matches(".note")) return $("input", line.nextElementSibling);
  const note = Object.assign(document.createElement("div"), { className: "note" });
  const field = document.createElement("input");
  const place = placeOf(line);
  Object.assign(field, { ariaLabel: `Comment on line ${place.line}`, maxLength: $("#comment").maxLength });
  field.placeholder = field.ariaLabel + (editor.page.batch.length > 1 ? ", for this student only" : "");
  note.append(field);
  line.after(note);

  const { page, edited, send } = editor;
  offerComments(field, page.comments);
  field.addEventListener("input", () => {
    const others = page.mark.lines.filter((comment) => !isAt(comment, place));
    page.mark.lines = field.value.trim() ? [...others, { ...place, text: field.value }] : others;
    edited();
  });
  field.addEventListener("blur", () => {
    if (!field.value.trim()) setTimeout(() => note.remove());
    send();
  });
  field.addEventListener("keydown", (event) => {
    if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    $("#answer").focus({ preventScroll: true });
  });
  return field;
}

document.addEventListener("click", ({ target }) => {
  const line = target.closest(LINES);
  if (line && getSelection().isCollapsed) fieldUnder(line).focus();
});

document.addEventListener("keydown", (event) => {
  const line = event.target;
  if (!line.matches(LINES)) return;
  const step = { ArrowUp: -1, ArrowDown: +1, PageUp: -10, PageDown: +10 }[event.key];
  const lines = $$(LINES);
  if (step) choose(lines[Math.max(0, Math.min(lines.indexOf(line) + step, lines.length - 1))]);
  else if (event.key === "Enter") fieldUnder(line).focus();
  else if (event.key === "Escape") $("#answer").focus({ preventScroll: true });
  else return;
  event.preventDefault();
});
