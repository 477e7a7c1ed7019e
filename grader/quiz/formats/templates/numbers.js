// Reads a typed number in the steps of numbers.py, by the same table. Nothing is evaluated.
"use strict";

function readings(table, typed, decimals) {
  const rewritten = (text, step) => table[step].reduce(
    (so, [pattern, by]) => so.replace(new RegExp(pattern, "g"), by.replaceAll("\\", "$")),
    text,
  );
  const values = (digits) => {
    const found = table.notations
      .filter(([pattern]) => new RegExp(pattern).test(digits))
      .map(([, separator, mark]) => Number(digits.replaceAll(separator, "").replace(mark, ".")));
    return new RegExp(table.thousands[decimals]).test(digits) ? found.reverse() : found;
  };

  const characters = [...rewritten(typed, "before").normalize("NFKC")];
  const plain = characters.map((character) => table.characters[character] ?? character).join("");
  const tidied = rewritten(plain.toLowerCase().trim().replace(/\s+/g, " "), "quoting");
  const form = rewritten(tidied, "rewrites").match(table.form);
  if (!form) return [];

  const [, sign, whole, above, lowerSign, below, percent] = form;
  const found = [];
  for (const top of values(above)) {
    for (const bottom of values(below ?? "1")) {
      if (!bottom || (whole && top >= bottom)) continue;
      const size = Number(whole ?? 0) + top / bottom;
      const number = (sign === "-") === (lowerSign === "-") ? size : -size;
      found.push(...(percent ? [number / 100, number] : [number]));
    }
  }
  return found.filter(Number.isFinite);
}
