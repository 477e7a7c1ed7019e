// The cards, the score and the summary. All of them are drawn from `state`, which the browser keeps.
//
// A card holds its `slot`, the `question` and `draw` on show, and for that draw the `entries` of
// each part, which parts are `checked`, and whether the solution is `revealed`. Through any number
// of draws it keeps its `first` try at each part of the question `tried`, and the `mistakes` made.

const STORE = `numgrade practice ${quiz.name}`;
const main = document.querySelector("main");

const rounded = (number) => Number(number.toFixed(2));
const points = (number) => `${rounded(number)} point${number === 1 ? "" : "s"}`;
const anyOf = (list) => Math.floor(Math.random() * list.length);
const slotOf = (card) => quiz.slots[card.slot];
const questionOf = (card) => slotOf(card).questions[card.question];
const itemOf = (card) => questionOf(card).items[card.draw];
const escaped = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML;

function dealt(slot, question, draw) {
  const { items } = quiz.slots[slot].questions[question];
  const place = draw === undefined ? anyOf(items) : draw % items.length;
  return { slot, question, draw: place, entries: [], checked: [], revealed: false };
}

const newCard = (...which) => ({ ...dealt(...which), tried: null, first: [], mistakes: [] });

function firstRound() {
  return { round: 1, cards: quiz.slots.map((slot, i) => newCard(i, anyOf(slot.questions))) };
}

function stored() {
  try {
    const found = JSON.parse(localStorage.getItem(STORE));
    return found.cards.every(itemOf) ? found : null;
  } catch {
    return null;
  }
}

function save() {
  try {
    localStorage.setItem(STORE, JSON.stringify(state));
  } catch {
    document.getElementById("kept").textContent = "This browser cannot keep your progress.";
  }
}

let state = stored() ?? firstRound();

// Returns a card's points so far, and a word for how it stands.
function standing(card) {
  if (card.tried === null) return { earned: 0, word: "skipped" };
  const weights = slotOf(card).questions[card.tried].items[0].parts.map((part) => part.weight);
  const share = sum(weights.map((weight, i) => weight * (card.first[i] ?? 0))) / sum(weights);
  const isOpen = weights.some((_, i) => typeof card.first[i] !== "number");
  const word = share === 1 ? "right" : share ? "partly right" : "not right";
  return { earned: share * slotOf(card).points, word: isOpen ? "unfinished" : word };
}

function fill(node, markup) {
  node.innerHTML = markup;
  for (const image of node.querySelectorAll("img")) image.src = texts[image.dataset.picture];
}

function tint(node, tone) {
  node.classList.toggle("right", tone === "right");
  node.classList.toggle("wrong", tone === "wrong");
}

// Shows the verdict on a part, if it was checked, and beside that its key, if that was asked for.
function showVerdict({ node, fields, controls }, result, revealed) {
  const lines = [];
  if (result?.problem) lines.push(result.problem);
  else if (result?.share === 1) lines.push("<b>Right.</b>");
  else if (result) lines.push(`<b>${result.share ? "Partly right." : "Not right."}</b>`);
  const keys = [];
  const unhinted = fields.length > 1 ? "not right." : "Check your working.";
  fields.forEach((field, i) => {
    const mark = result?.marks?.[i];
    if (KINDS[field.kind] === choices) {
      showChoices(controls[i], field, mark, revealed);
      const isShort = mark && mark.share < 1 && mark.matched.every((answer) => answer.right);
      if (isShort) lines.push("There is more to choose.");
      return;
    }
    keys.push(escaped(field.answers.find((answer) => answer.right).text.replace(/^-/, "−")));
    tint(controls[i], mark && (mark.share ? "right" : "wrong"));
    controls[i].setAttribute("aria-invalid", Boolean(mark && !mark.share));
    const place = fields.length > 1 ? `<br>Blank ${i + 1}: ` : "";
    if (mark && !mark.share) lines.push(place + (mark.matched[0]?.hint || unhinted));
  });
  if (revealed && keys.length) {
    lines.push(`${lines.length ? "<br>" : ""}The answer is <strong>${keys.join("; ")}</strong>.`);
  }
  const verdict = node.querySelector(".verdict");
  verdict.innerHTML = lines.join(" ");
  tint(verdict, result?.share === 1 ? "right" : result?.share === 0 ? "wrong" : "");
}

function showChoices(node, field, mark, revealed) {
  field.answers.forEach((answer, i) => {
    const isChosen = mark?.matched.includes(answer);
    const isShown = isChosen || revealed;
    tint(node.children[i], isShown && answer.right ? "right" : isChosen ? "wrong" : "");
    const isTold = isShown && (answer.hint || answer.right);
    const hint = isTold ? `<b>${answer.right ? "✓" : "✗"}</b> ${answer.hint}` : "";
    node.children[i].querySelector(".hint").innerHTML = hint;
  });
}

// Notes what a check found: the first try at a part, and any mistake that has a hint.
function noteTry(card, place, fields, result) {
  if (result.problem || card.revealed) return;
  card.tried ??= card.question;
  if (card.tried === card.question) card.first[place] ??= result.share;
  fields.forEach((field, i) => {
    const { matched } = result.marks[i];
    const isLeftOut = (a) => field.kind === "multiple" && a.right && !matched.includes(a);
    for (const answer of field.answers) {
      const isWrong = !answer.right && matched.includes(answer);
      if (!answer.hint || !(isWrong || isLeftOut(answer))) continue;
      const isStatement = KINDS[field.kind] === choices && field.kind !== "true_false";
      let what = isStatement ? `You ${isWrong ? "chose" : "left out"} <q>${answer.text}</q> ` : "";
      if (field.about) what = `<q>${texts[field.about]}</q> `;
      if (!card.mistakes.includes(what + answer.hint)) card.mistakes.push(what + answer.hint);
    }
  });
}

function buildPart(part, place, entries) {
  const node = fresh("part");
  const fields = fieldsOf(part);
  fill(node.querySelector(".prompt"), texts[part.prompt]);
  node.querySelector("legend").textContent = texts[part.instruction];
  const blanks = node.querySelectorAll(".blank");
  const controls = fields.map((field, i) => {
    const control = KINDS[field.kind].build(field, `part${place}`);
    if (blanks.length) control.setAttribute("aria-label", `Blank ${i + 1}`);
    (blanks[i] ?? node.querySelector("fieldset")).append(control);
    if (entries) KINDS[field.kind].set(control, entries[i]);
    return control;
  });
  const read = () => fields.map((field, i) => KINDS[field.kind].get(controls[i]));
  return { node, fields, controls, read };
}

function buildCard(card) {
  const form = fresh("question");
  const find = (selector) => form.querySelector(selector);
  const [slot, item] = [slotOf(card), itemOf(card)];
  form.id = `card${card.slot}`;
  find(".topic").textContent = `${card.slot + 1}. ${questionOf(card).topic}`;
  find(".points").textContent = points(slot.points);
  fill(find(".stem"), texts[item.stem]);
  fill(find(".working"), texts[item.solution]);
  const parts = item.parts.map((part, place) => buildPart(part, place, card.entries[place]));
  find(".parts").append(...parts.map((part) => part.node));

  function show() {
    parts.forEach((part, place) => {
      const result = card.checked[place] ? markPart(part.fields, part.read()) : null;
      showVerdict(part, result, card.revealed);
    });
    const { earned, word } = standing(card);
    const tried = `First try: ${word}, ${rounded(earned)} of ${points(slot.points)}.`;
    const peeked = "This draw earns nothing, now that its solution is shown. Another draw can.";
    find(".first").textContent = card.tried !== null ? tried : card.revealed ? peeked : "";
    find(".solution").hidden = !card.revealed;
  }
  function changed() {
    show();
    fit(form);
    showProgress();
  }
  function redeal(question, draw) {
    const next = buildCard(Object.assign(card, dealt(card.slot, question, draw)));
    form.replaceWith(next);
    fit(next);
    next.querySelector("h2").focus();
    showProgress();
  }

  parts.forEach((part, place) => part.node.addEventListener("input", () => {
    card.entries[place] = part.read();
    card.checked[place] = false;
    changed();
  }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    parts.forEach((part, place) => {
      card.checked[place] = true;
      noteTry(card, place, part.fields, markPart(part.fields, part.read()));
    });
    changed();
  });
  find(".reveal").addEventListener("click", () => {
    card.revealed = true;
    changed();
  });
  find(".another").hidden = questionOf(card).items.length < 2;
  find(".another").addEventListener("click", () => redeal(card.question, card.draw + 1));
  find(".other").hidden = slot.questions.length < 2;
  find(".other").addEventListener("click", () => redeal((card.question + 1) % slot.questions.length));
  show();
  return form;
}

const toRepeat = () => state.cards.filter((card) => standing(card).word !== "right");

function summaryEntry(card) {
  const node = fresh("missed");
  const { topic } = slotOf(card).questions[card.tried ?? card.question];
  Object.assign(node.querySelector("a"), {
    href: `#card${card.slot}`,
    textContent: `${card.slot + 1}. ${topic}`,
  });
  node.querySelector(".word").textContent = standing(card).word;
  node.querySelector("ul").innerHTML = card.mistakes.map((text) => `<li>${text}</li>`).join("");
  return node;
}

function showProgress() {
  const earned = sum(state.cards.map((card) => standing(card).earned));
  const total = sum(state.cards.map((card) => slotOf(card).points));
  const round = state.round > 1 ? `Round ${state.round}: ` : "";
  document.getElementById("score").textContent = `${round}${rounded(earned)} of ${points(total)}`;
  const missed = toRepeat();
  const summary = document.getElementById("summary");
  summary.querySelector(".lead").textContent = missed.length
    ? "These were missed or skipped, at the first try:"
    : "Every question was right at the first try.";
  summary.querySelector(".missed").replaceChildren(...missed.map(summaryEntry));
  summary.querySelector(".repeat").hidden = !missed.length;
  fit(summary);
  save();
}

function showRound() {
  main.replaceChildren(...state.cards.map(buildCard));
  fit(main);
  showProgress();
}

function begin(next) {
  state = next;
  showRound();
  main.querySelector("h2").focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

document.querySelector(".repeat").addEventListener("click", () => {
  const again = (card) => newCard(card.slot, card.tried ?? card.question, card.draw + 1);
  begin({ round: state.round + 1, cards: toRepeat().map(again) });
});
for (const button of document.querySelectorAll(".restart")) {
  button.addEventListener("click", () => begin(firstRound()));
}
// A browser does not scroll to a control that is in the window, even if the bar covers it.
document.addEventListener("focusin", ({ target }) => {
  const bar = document.querySelector("footer");
  const overlap = target.getBoundingClientRect().bottom - bar.getBoundingClientRect().top;
  if (overlap > -8 && !bar.contains(target) && target.matches(":focus-visible")) {
    window.scrollBy(0, overlap + 24);
  }
});
window.addEventListener("resize", () => fit(document.body));
window.addEventListener("storage", (event) => {  // the same page, in another tab
  if (event.key !== STORE || !stored()) return;
  state = stored();
  showRound();
});
showRound();
