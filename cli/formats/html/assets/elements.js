// Makes elements. Text only ever enters the page as text nodes and attributes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (text, tone = "muted") => element("p", { class: tone }, text);
// Making a format takes far longer than using one.
const [withDecimals, whole] = [2, 0].map((digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }));
const grouped = (value) => (value < 100 ? withDecimals : whole).format(value);
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const dataOf = (id) => JSON.parse(document.getElementById(id).textContent);

// Buttons of which one is pressed. `onPick` is given a title.
function tabs(titles, onPick) {
  const group = element("div", { class: "tabs" });
  group.press = (title) => {
    for (const button of group.children) button.setAttribute("aria-pressed", button.textContent === title);
  };
  for (const title of titles) {
    const click = () => {
      group.press(title);
      onPick(title);
    };
    group.append(element("button", { click }, title));
  }
  group.press(titles[0]);
  return group;
}

function searchBox(onSearch) {
  const input = (event) => onSearch(event.target.value.trim());
  return element("input", { type: "search", placeholder: "Search names", "aria-label": "Search names", input });
}
