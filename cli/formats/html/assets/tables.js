// Sorts and folds every table. A row's children follow it, one level deeper.

function treeOf(table) {
  const root = { children: [] };
  const open = [root];
  for (const row of Array.from(table.tBodies[0].rows)) {
    open.length = Math.min(open.length, Number(row.dataset.depth) + 1);
    const node = { row, children: [], folded: false };
    open.at(-1).children.push(node);
    open.push(node);
  }
  return root;
}

// Parents first. It does not recurse, since regions may be thousands deep.
function walk(root, visit) {
  const pending = [[root, false]];
  while (pending.length) {
    const [node, hidden] = pending.pop();
    visit(node, hidden);
    for (let i = node.children.length; i--; ) pending.push([node.children[i], hidden || !!node.folded]);
  }
}

function sortBy(table, root, heading) {
  const text = heading.classList.contains("text");
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : text;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const collator = new Intl.Collator("en", { numeric: true });
  const keyOf = ({ row }) => {
    const cell = row.cells[heading.cellIndex];
    return text ? cell?.textContent : cell?.dataset.key;
  };
  const compare = (left, right) => {
    const [a, b] = [keyOf(left), keyOf(right)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return (text ? collator.compare(a, b) : a - b) * (ascending ? 1 : -1);
  };
  const sorted = document.createDocumentFragment();
  walk(root, (node) => {
    node.children.sort(compare);
    if (node.row) sorted.append(node.row);
  });
  table.tBodies[0].append(sorted);
}

function addFold(root, node) {
  const button = document.createElement("button");
  button.className = "fold";
  button.setAttribute("aria-label", "fold");
  button.setAttribute("aria-expanded", true);
  button.onclick = (event) => {
    event.stopPropagation();
    node.folded = !node.folded;
    button.setAttribute("aria-expanded", !node.folded);
    walk(root, ({ row }, hidden) => row && (row.hidden = hidden));
  };
  node.row.cells[0].prepend(button);
}

// For the pointer and the keyboard alike.
function onActivate(element, action) {
  element.tabIndex = 0;
  element.onclick = action;
  element.onkeydown = (event) => void (event.key === "Enter" && event.target === element && action());
}

for (const table of document.querySelectorAll("table")) {
  const root = treeOf(table);
  walk(root, (node) => {
    if (!node.row) return;
    node.row.style.setProperty("--depth", Math.min(node.row.dataset.depth, 24));
    if (!node.children.length) return;
    table.classList.add("tree");
    addFold(root, node);
  });
  for (const heading of table.tHead.rows[0].cells) onActivate(heading, () => sortBy(table, root, heading));
}
