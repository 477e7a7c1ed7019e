// The marking page. Every change is sent at once, and is called saved only when the server says
// so. Until then it is also kept in the browser, where it outlives a reload.

import { $, $$, Gone, draw, leaving, notify, post } from "./pages.js";
import { offerComments } from "./comments.js";
import { showLineComments, startChoosingLine } from "./lines.js";

const RETRY_MS = 1500;
const UNMARKED = { items: [], score: null, full: false };
let page = null; // what the server said of the answer on the page, and the mark as it is edited

document.addEventListener("drawn", () => {
  page = $("#marking") && { ...JSON.parse($("#marking").dataset.state), edits: 0, sent: 0 };
  if (!page) return;
  history.replaceState(null, "", page.here);
  const draft = JSON.parse(localStorage.getItem(page.draft));
  Object.assign(page, draft);
  $("#comment").value = page.mark.comment;
  offerComments($("#comment"), page.comments);
  showLineComments(page, edited, send);
  show();
  if (draft) change({});
});

function show() {
  const { items, score, full } = page.mark;
  for (const button of $$("[data-item]")) button.ariaPressed = items.includes(+button.dataset.item);
  $("[data-does=full]").ariaPressed = full;
  $("[data-does=zero]").ariaPressed = score === 0;
  if (document.activeElement !== $("#score")) $("#score").value = score || "";
  $("#points").value = page.points ?? page.automatic ?? "–";
}

function edited() {
  page.edits += 1;
  localStorage.setItem(page.draft, JSON.stringify({ batch: page.batch, mark: page.mark }));
  say("Not saved yet", "error");
}

function change(fields) {
  Object.assign(page.mark, fields);
  edited();
  show();
  return send();
}

function say(words, colour) {
  Object.assign($("#saved"), { textContent: words, className: colour });
}

/** Store the mark. Resolves to whether the page may be left. */
function send() {
  const own = page;
  own.sending ??= sendEdits(own).finally(() => (own.sending = null));
  return own.sending;
}

async function sendEdits(own) {
  while (own.sent < own.edits) {
    const edits = own.edits;
    let reply;
    try {
      reply = await post(own.save, { batch: own.batch, mark: own.mark });
    } catch (error) {
      if (!(error instanceof Gone)) throw error;
      setTimeout(() => page === own && send(), RETRY_MS);
      return false;
    }
    if (page !== own) return false; // its draft is sent when that answer is next opened
    if (reply.error) return refused(reply);
    Object.assign(own, { batch: reply.batch, points: reply.points, sent: edits });
    localStorage.setItem(own.draft, JSON.stringify({ batch: own.batch, mark: own.mark }));
    if (own.sent === own.edits) stored(reply);
  }
  return true;
}

function stored({ marked, total }) {
  localStorage.removeItem(page.draft);
  $("#marked").textContent = `${marked.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  Object.assign($("#progress"), { max: total || 1, value: marked });
  $("#waiting")?.remove();
  const isShared = page.batch.length > 1 && (page.points !== null || page.mark.comment);
  say(isShared ? `Saved for all ${page.batch.length}` : "Saved", "passed");
  notify("");
  show();
}

async function refused({ status, error, batch }) {
  if (status !== 409) {
    // Whoever has read the refusal may leave. The draft stays in the browser.
    const wasTold = page.refused === page.edits;
    page.refused = page.edits;
    notify(error, true);
    return wasTold;
  }
  if (batch) {
    page.theirs = batch;
    $("#conflict p").textContent = error;
    $("#conflict").showModal();
    return false;
  }
  const { comment } = page.mark;
  await discard();
  notify(comment ? `${error}\nYour comment was: ${comment}` : error, true);
  return false;
}

function discard() {
  localStorage.removeItem(page.draft);
  page.sent = page.edits;
  return draw();
}

leaving.check = async () => !page || send();

/** Give the item that has just been added to the answer on the page. */
export async function addItem(id) {
  $("#add").close();
  document.documentElement.classList.add("loading");
  if (await change({ ...UNMARKED, items: [...page.mark.items, id] })) await draw();
  document.documentElement.classList.remove("loading");
}

const ACTIONS = {
  full: () => change({ ...UNMARKED, full: !page.mark.full || !!$("#waiting") }),
  zero: () => change({ ...UNMARKED, score: page.mark.score === 0 && !$("#waiting") ? null : 0 }),
  keep: () => change({}),
  lines: startChoosingLine,
  yield: discard,
  clear() {
    $("#comment").value = "";
    change({ ...UNMARKED, comment: "", lines: [] });
    showLineComments(page, edited, send);
  },
  replace() {
    $("#conflict").close();
    page.batch = page.theirs;
    change({});
  },
};

document.addEventListener("click", (event) => {
  const button = page && event.target.closest("[data-item], [data-does]");
  if (!button || $(".loading")) return;
  if (event.detail) $("#answer").focus({ preventScroll: true }); // so that Enter goes on
  if (button.dataset.does) return ACTIONS[button.dataset.does]();
  const [id, { items }] = [+button.dataset.item, page.mark];
  change({ ...UNMARKED, items: items.includes(id) ? items.filter((i) => i !== id) : [...items, id] });
});

document.addEventListener("input", ({ target }) => {
  if (!page || target.id !== "comment") return;
  page.mark.comment = target.value;
  edited();
});

document.addEventListener("focusout", ({ target }) => {
  if (page && target.id === "comment") send();
});

function typedScore(field) {
  const text = field.value.trim().replace(",", ".");
  const score = text === "" ? null : Number(text);
  const isValid = score === null || (score >= 0 && score <= page.most);
  field.setCustomValidity(isValid ? "" : `The score must be a number from 0 to ${page.most}.`);
  if (isValid && score !== page.mark.score && (text || page.mark.score)) {
    change({ ...UNMARKED, score });
  }
  return field.reportValidity();
}

document.addEventListener("change", ({ target }) => page && target.id === "score" && typedScore(target));

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!page || !field.matches("#comment, #score") || event.defaultPrevented) return;
  const isDone = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (!isDone && event.key !== "Escape") return;
  event.preventDefault();
  if (field.id === "score" && !isDone) field.value = page.mark.score || "";
  if (field.id === "score" && !typedScore(field)) return;
  $("#answer").focus({ preventScroll: true });
});

// A closed dialog would give the focus to the button that opened it, where Enter opens it again.
document.addEventListener("close", () => page && $("#answer").focus({ preventScroll: true }), true);

addEventListener("beforeunload", (event) => {
  if (page && page.sent < page.edits) event.preventDefault();
});
