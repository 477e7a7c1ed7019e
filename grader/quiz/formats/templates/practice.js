"use strict";

const { slots, texts } = JSON.parse(document.getElementById("quiz").textContent);
const earned = slots.map(() => 0);

const fresh = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const rounded = (number) => Number(number.toFixed(2));
const points = (number) => `${rounded(number)} point${number === 1 ? "" : "s"}`;

// Returns {value}, or {problem} for what is not plainly one number. Nothing is evaluated.
function readNumber(typed) {
  const lead = /^(\p{L}[\p{L}\p{N}_]*\s*)?[=≈]\s*/u; // as in `m = 0.5`
  const spelt = typed.replace(/[¼-¾⅐-⅞]/g, (sign) => ` ${sign.normalize("NFKC")}`);
  const text = spelt.replace(/[−–]/g, "-").replace(/⁄/g, "/").trim().replace(lead, "");
  if (!text) return { problem: "Type a number first." };
  if (!text.endsWith("%")) return readQuotient(text);
  const { value, problem } = readQuotient(text.slice(0, -1).trim());
  return problem ? { problem } : { value: value / 100, percent: value };
}

function readQuotient(text) {
  const [, sign, ...mixed] = text.match(/^([-+]?)\s*(\d+)\s+(\d+)\s*\/\s*(\d+)$/) ?? [];
  const [whole, above, below] = mixed.map(Number);
  if (above < below) return { value: (sign === "-" ? -1 : 1) * (whole + above / below) };
  const pieces = text.split("/").map((piece) => piece.trim().replace(/^([-+])\s+/, "$1"));
  if (pieces.some((piece) => /^[-+]?[1-9]\d{0,2},\d{3}$/.test(piece))) {
    return { problem: "Is that comma a decimal mark? Use a point if so, and leave it out if not." };
  }
  const isPlain = (piece) => /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i.test(piece);
  const [top, bottom = 1] = pieces.map((piece) => Number(piece.replace(",", ".")));
  const isRead = pieces.length <= 2 && pieces.every(isPlain);
  if (isRead && Number.isFinite(top / bottom)) return { value: top / bottom };
  return { problem: "That cannot be read. Type one number, such as 0.5 or 1/2." };
}

// `heading` and `detail` are the page's own HTML, and never what was typed.
function say(node, tone, heading, detail = "") {
  node.classList.remove("right", "wrong");
  if (tone) node.classList.add(tone);
  const target = node.querySelector(".hint") ?? node;
  const isNeedless = target !== node && !detail && tone !== "right";
  target.innerHTML = heading && !isNeedless ? `<b>${heading}</b> ${detail}` : detail;
}

// Each kind of part fills its fieldset, and returns how to mark it and how to show its key.
function numberPart(part, answers, fieldset, verdict) {
  const input = fieldset.appendChild(fresh("number"));
  input.addEventListener("input", () => say(verdict, "", ""));
  const read = () => {
    const { value, percent, problem } = readNumber(input.value);
    const near = (number) => answers.find((a) => Math.abs(number - a.value) <= part.tolerance);
    const match = near(value);
    if (!match?.right && near(percent)?.right) return { problem: "Type it without the % sign." };
    return { match, problem };
  };
  return {
    mark() {
      const { match, problem } = read();
      if (problem) say(verdict, "", "", problem);
      else if (match?.right) say(verdict, "right", "Right.");
      else say(verdict, "wrong", "Not right.", match?.hint || "Check your working.");
      return !problem && match?.right ? 1 : 0;
    },
    reveal() {
      const hint = read().match?.hint;
      const key = answers[0].text.replace("-", "−");
      say(verdict, "", `The answer is ${key}.`, hint ? `<br>About yours: ${hint}` : "");
    },
  };
}

function choicePart(part, answers, fieldset, verdict, name) {
  const rows = answers.map((answer) => {
    const node = fieldset.appendChild(fresh("choice"));
    const input = node.querySelector("input");
    Object.assign(input, { name, type: part.kind === "multiple" ? "checkbox" : "radio" });
    node.querySelector(".text").innerHTML = answer.text;
    return { ...answer, node, input };
  });
  const clear = () => [verdict, ...rows.map((row) => row.node)].forEach((n) => say(n, "", ""));
  fieldset.addEventListener("change", clear);
  return {
    mark() {
      clear();
      const chosen = rows.filter((row) => row.input.checked);
      for (const { node, right, hint } of chosen) {
        say(node, right ? "right" : "wrong", right ? "✓" : "✗", hint);
      }
      const balance = Math.max(0, sum(chosen.map((row) => (row.right ? 1 : -1))));
      const share = balance / rows.filter((row) => row.right).length;
      const missing = chosen.every((row) => row.right) ? "There is more to choose." : "";
      if (!chosen.length) say(verdict, "", "", "Choose first.");
      else if (share === 1) say(verdict, "right", "Right.");
      else say(verdict, share ? "" : "wrong", share ? "Partly right." : "Not right.", missing);
      return share;
    },
    reveal() {
      clear();
      for (const { node, right, hint, input } of rows) {
        say(node, right ? "right" : input.checked ? "wrong" : "", right ? "✓" : "✗", hint);
      }
    },
  };
}

function showScore() {
  const total = sum(slots.map((slot) => slot.points));
  document.getElementById("score").textContent = `${rounded(sum(earned))} of ${points(total)}`;
}

function question(index, draw) {
  const slot = slots[index];
  const item = slot.items[draw % slot.items.length];
  const form = fresh("question");
  const find = (selector) => form.querySelector(selector);
  find(".number").textContent = `Question ${index + 1}`;
  find(".points").textContent = points(slot.points);
  find(".stem").innerHTML = texts[item.stem];
  form.dataset.draw = draw % slot.items.length;

  const parts = item.parts.map((part, place) => {
    const node = find(".parts").appendChild(fresh("part"));
    node.querySelector(".prompt").innerHTML = texts[part.prompt];
    node.querySelector("legend").textContent = texts[part.instruction];
    const answers = part.answers.map(([text, right, hint, value]) => (
      { text: texts[text], right, hint: texts[hint], value }
    ));
    const build = part.kind === "number" ? numberPart : choicePart;
    const [fieldset, verdict] = node.querySelectorAll("fieldset, .verdict");
    return { weight: part.weight, ...build(part, answers, fieldset, verdict, `part${place}`) };
  });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const weighted = sum(parts.map((part) => part.weight * part.mark()));
    // Once the solution is shown, this draw earns no more.
    if (find(".solution").hidden) {
      earned[index] = (slot.points * weighted) / sum(parts.map((part) => part.weight));
    }
    showScore();
  });
  find(".reveal").addEventListener("click", () => {
    parts.forEach((part) => part.reveal());
    find(".solution").innerHTML = `<h3>Solution</h3>${texts[item.solution]}`;
    find(".solution").hidden = false;
  });
  find(".another").hidden = slot.items.length < 2;
  find(".another").addEventListener("click", () => {
    const next = question(index, draw + 1);
    form.replaceWith(next);
    next.querySelector("input").focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
    earned[index] = 0;
    showScore();
  });
  return form;
}

const anyOf = (slot) => Math.floor(Math.random() * slot.items.length);
document.querySelector("main").append(...slots.map((slot, index) => question(index, anyOf(slot))));
showScore();
