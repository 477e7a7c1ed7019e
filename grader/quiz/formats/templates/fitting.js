// Makes the formulas and tables that are too wide for a screen smaller, so that nothing is cut off.

function fit(root) {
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
