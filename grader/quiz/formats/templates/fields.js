// What a student fills in. Each kind of field has:
//   build(field, name)   its element
//   get(node), set(node, entry)   what is entered in it
//   mark(field, entry)   {share, matched}; or {problem}, which does not use up a try
// An answer's `text` is HTML in a row of choices, and plain text in every other kind.

const quiz = JSON.parse(document.getElementById("quiz").textContent);
const { texts } = quiz;

const fresh = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const credit = (match) => ({ share: match?.right ? 1 : 0, matched: match ? [match] : [] });

const typedIn = {
  build: () => fresh("box"),
  get: (node) => node.value,
  set(node, entry) { node.value = entry; },
};

function markNumber(field, entry) {
  if (!entry.trim()) return { problem: "Type a number first." };
  const [first, ...others] = readings(quiz.numbers, entry, field.decimals);
  if (first === undefined) {
    return { problem: "That cannot be read. Type one number, such as 0.5 or 1/2." };
  }
  const near = (number) => field.answers.find((a) => Math.abs(number - a.value) <= field.tolerance);
  const other = others.find((number) => near(number)?.right);
  if (near(first)?.right || other === undefined) return credit(near(first));
  if (entry.includes("%") && field.percent) return credit(near(other));
  const [one, two] = [first, other].map((number) => Number(number.toPrecision(6)));
  return { problem: `That could mean ${one} or ${two}. Type the one that you mean.` };
}

function markText(field, entry) {
  const plain = (text) => text.normalize("NFC").toLowerCase().trim().replace(/\s+/g, " ");
  const pairs = (text) => new Set([...text.slice(1)].map((letter, i) => text[i] + letter));
  const typed = plain(entry);
  const isNear = (key) => {
    const shared = [...pairs(key)].filter((pair) => pairs(typed).has(pair)).length;
    const likeness = (2 * shared) / (pairs(key).size + pairs(typed).size);
    return likeness >= 0.6 || ` ${typed} `.includes(` ${key} `);
  };
  if (!typed) return { problem: "Type an answer first." };
  const match = field.answers.find((answer) => plain(answer.text) === typed);
  if (!match && field.answers.some((answer) => answer.right && isNear(plain(answer.text)))) {
    return { problem: "That is close. Check the spelling, and give only the term." };
  }
  return credit(match);
}

const choices = {
  build(field, name) {
    const node = document.createElement("div");
    for (const answer of field.answers) {
      const row = node.appendChild(fresh("choice"));
      const type = field.kind === "multiple" ? "checkbox" : "radio";
      Object.assign(row.querySelector("input"), { name, type });
      row.querySelector(".text").innerHTML = answer.text;
    }
    return node;
  },
  get: (node) => [...node.querySelectorAll("input")].map((input) => input.checked),
  set: (node, entry) => node.querySelectorAll("input").forEach((input, i) => {
    input.checked = entry[i];
  }),
  mark(field, entry) {
    const matched = field.answers.filter((_, i) => entry[i]);
    if (!matched.length) return { problem: "Choose first." };
    const balance = Math.max(0, sum(matched.map((answer) => (answer.right ? 1 : -1))));
    return { share: balance / field.answers.filter((answer) => answer.right).length, matched };
  },
};

const KINDS = {
  number: { ...typedIn, mark: markNumber },
  text: { ...typedIn, mark: markText },
  list: {
    ...typedIn,
    build(field) {
      const node = fresh("list");
      node.append(...field.answers.map((answer, i) => new Option(answer.text, i)));
      return node;
    },
    mark: (field, entry) => (
      entry ? credit(field.answers[entry]) : { problem: "Choose in every list first." }
    ),
  },
  single: choices,
  multiple: choices,
  true_false: choices,
};

// Returns a part's fields, with their answers spelt out.
function fieldsOf(part) {
  return part.fields.map((field) => ({
    ...field,
    answers: field.answers.map(([text, right, hint, value]) => (
      { text: texts[text], right, hint: texts[hint], value }
    )),
  }));
}

// Returns {share, marks}, with a mark for each field; or the first {problem}.
function markPart(fields, entries) {
  const marks = fields.map((field, i) => KINDS[field.kind].mark(field, entries[i]));
  const share = sum(marks.map((mark) => mark.share)) / marks.length;
  return marks.find((mark) => mark.problem) ?? { share, marks };
}
