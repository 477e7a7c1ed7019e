// Makes formulas and tables fit a narrow screen, so that nothing is cut off.

// A displayed formula breaks where its author left a wide space, as in `X = ..., \qquad y = ...`.
function breakAtWideSpaces(formula) {
  const isWide = (node) => node.localName === "mspace" && parseFloat(node.getAttribute("width")) >= 1;
  const nodes = [...formula.children];
  if (!nodes.some(isWide)) return;
  const line = Object.assign(document.createElement("div"), { className: "formulas" });
  line.append(formula.cloneNode());
  for (const node of nodes) {
    if (isWide(node)) line.append(formula.cloneNode());
    else line.lastChild.append(node);
  }
  formula.replaceWith(line);
}

function fit(root) {
  root.querySelectorAll('math[display="block"]').forEach(breakAtWideSpaces);
  for (const node of root.querySelectorAll("math, table")) {
    if (node.parentElement.closest("table")) continue;
    node.style.fontSize = "";
    const holder = node.parentElement.closest("div, p, li, .text");
    const isTooWide = () => (
      Math.max(node.scrollWidth, node.getBoundingClientRect().width) > holder.clientWidth + 1
    );
    // Below 60% it could not be read, and it scrolls instead.
    for (let size = 95; size >= 60 && isTooWide(); size -= 5) node.style.fontSize = `${size}%`;
  }
}
