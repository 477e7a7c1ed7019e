// Earlier comments, offered under the field in which one is being typed.

const MOST = 5;

export function offerComments(field, comments) {
  const list = Object.assign(document.createElement("ul"), { className: "offers", role: "listbox" });
  let chosen = -1;
  field.after(list);

  function offer() {
    const words = field.value.toLowerCase().split(/\s+/);
    const fits = (text) => text !== field.value && words.every((w) => text.toLowerCase().includes(w));
    const option = (text) => Object.assign(document.createElement("li"), { role: "option", textContent: text });
    list.replaceChildren(...comments.filter(fits).slice(0, MOST).map(option));
    chosen = -1;
  }

  function take(option) {
    field.value = option.textContent;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  field.addEventListener("focus", offer);
  field.addEventListener("input", offer);
  field.addEventListener("blur", () => list.replaceChildren());
  field.addEventListener("keydown", (event) => {
    const options = [...list.children];
    const step = { ArrowUp: -1, ArrowDown: +1 }[event.key];
    if (event.key === "Enter" && options[chosen]) take(options[chosen]);
    if (!step || !options.length) return;
    event.preventDefault();
    chosen = Math.max(-1, Math.min(chosen + step, options.length - 1));
    options.forEach((option, index) => (option.ariaSelected = index === chosen));
  });
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // the field keeps the focus
    if (event.target.matches("li")) take(event.target);
  });
}
