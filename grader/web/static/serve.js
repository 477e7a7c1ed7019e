// What all pages share: links, forms, keys and dropped files.

import { $, $$, Gone, draw, drawn, go, leaving, submit } from "./pages.js";
import { addItem } from "./marking.js";

const FIELDS = "input, textarea, select";
let shown = location.pathname + location.search;
let chosenDoubt = 0;

document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href], button, .match");
  if (!target) return;
  if (target.matches(".match")) return showPartner(target);
  if (target.dataset.opens) return $(`#${target.dataset.opens}`).showModal();
  if ("closes" in target.dataset) return target.closest("dialog").close();
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (target.matches("a:not([download], [href^='#'])") && isPlain) {
    if (target.origin !== location.origin) return;
    event.preventDefault();
    go(target.href);
  }
});

addEventListener("popstate", async () => {
  if (location.pathname + location.search === shown) return; // only the #part has changed
  document.documentElement.classList.add("loading");
  await leaving.check();
  draw();
});
addEventListener("pageshow", (event) => event.persisted && draw());

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (!(await leaving.check())) return;
  const reply = await submit(form, event.submitter).finally(() => {
    for (const files of $$("[data-sends]", form)) files.value = "";
  });
  if (!reply) return;
  if ("adds" in form.dataset) return addItem(reply.item);
  await draw(reply.location ?? location.href, { push: !!reply.location, message: reply.message });
});

document.addEventListener("change", ({ target }) => {
  if ("sends" in target.dataset && target.files.length) target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const row of target.dataset.filters ? $$(target.dataset.filters) : []) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted);
  }
});

// A file that misses its place must not replace the page.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  for (const form of $$(".drop")) form.classList.toggle("over", form.contains(event.target));
});
document.addEventListener("dragleave", () => $(".drop.over")?.classList.remove("over"));
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const form = event.target.closest(".drop");
  if (!form) return;
  form.classList.remove("over");
  $("[type=file]", form).files = event.dataTransfer.files;
  form.requestSubmit();
});

// A key does what a click does, on whatever has it as its `data-key`.
document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches(FIELDS) && event.key === "Escape") target.closest(".doubt")?.focus();
  if (target.matches(FIELDS) || $("dialog[open]")) return;
  if (event.key === "Enter" && target.matches("a, button, summary")) return;
  const step = { ArrowUp: -1, ArrowDown: +1 }[event.key];
  if (step && moveAmongDoubts(step)) return event.preventDefault();
  if (step && moveAmongMatches(step)) return event.preventDefault();

  // On some keyboards, the row of digits gives other characters.
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  const key = digit ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const scope = $(".doubt") ? target.closest(".doubt") : document;
  const chosen = scope && $$("[data-key]", scope).find((element) => element.dataset.key === key);
  if (!chosen) return;
  event.preventDefault();
  // A key that is held down, or pressed before the page is there, is meant for nothing unread.
  if ($(".loading, [aria-busy]") || (event.repeat && !key.startsWith("Arrow"))) return;
  if (!chosen.matches(FIELDS)) return chosen.click();
  chosen.focus();
  if (chosen.matches("input")) chosen.select();
});

function moveAmongDoubts(step) {
  const doubts = $$(".doubt");
  if (!doubts.length) return false;
  doubts[Math.max(0, Math.min(chosenDoubt + step, doubts.length - 1))].focus();
  return true;
}

document.addEventListener("focusin", ({ target }) => {
  const doubt = target.closest(".doubt");
  if (doubt) chosenDoubt = $$(".doubt").indexOf(doubt);
});

function moveAmongMatches(step) {
  const lines = $$("#pair > :first-child .match");
  const line = lines[lines.findIndex((each) => each.matches(".partner")) + step];
  if (line) showPartner(line);
  line?.scrollIntoView({ block: "nearest" });
  return lines.length > 0;
}

function showPartner(line) {
  const side = $$("#pair > section").find((section) => !section.contains(line));
  const partner = $$("[data-at]", side).find((each) => each.dataset.at === line.dataset.partner);
  for (const marked of $$(".partner")) marked.classList.remove("partner");
  for (const each of [line, partner]) each?.classList.add("partner");
  line.scrollIntoView({ block: "nearest" });
  if (partner) side.scrollTop += partner.getBoundingClientRect().top - line.getBoundingClientRect().top;
}

async function followJob() {
  if (!$("[data-running]")) return;
  try {
    if (!$(".loading")) return await draw();
  } catch (error) {
    if (!(error instanceof Gone)) throw error;
  }
  setTimeout(followJob, 2000);
}

document.addEventListener("drawn", () => {
  const here = location.pathname + location.search;
  if (here !== shown) chosenDoubt = 0;
  shown = here;
  moveAmongDoubts(0);
  if ($("[data-running]")) setTimeout(followJob, 400);
});

drawn();
