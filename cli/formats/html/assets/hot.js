// The functions of one region or of the whole program, beside its source with a bar on each line.
{
  const hot = dataOf("hot-data");
  const body = element("div", { class: "panes" });
  const amount = note("");
  let event = hot.event;
  let onlyFunction;

  const percent = (share) => (share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
  const shareCell = (count, total) =>
    count === undefined
      ? element("td", { class: "share" })
      : element("td", { class: "share", style: `--bar:${(100 * count) / total}%`, title: grouped(count) }, percent(count / total));

  function functionList({ functions, total }) {
    const rows = functions.map(([name, module, count]) => {
      const click = () => show(name === onlyFunction ? undefined : name);
      const button = element("button", { class: "link", "aria-pressed": name === onlyFunction, title: name, click }, name);
      return element("tr", {}, shareCell(count, total), element("td", {}, button), element("td", { class: "muted" }, module));
    });
    return element("table", { class: "functions" }, ...rows);
  }

  // The counted lines with those around them, in the file's order.
  function annotated(file, counts, total) {
    const texts = hot.sources[file];
    const isNear = (line) => [...counts.keys()].some((counted) => Math.abs(counted - line) <= 3);
    const lines = Object.keys(texts).map(Number).filter(isNear).sort((a, b) => a - b);
    const rows = lines.map((line, i) => element("tr", { class: i && lines[i - 1] !== line - 1 ? "gap" : undefined },
      shareCell(counts.get(line), total), element("td", { class: "muted" }, line), element("td", { class: "code" }, texts[line])));
    return [element("h3", {}, file), element("table", { class: "source" }, ...rows)];
  }

  // The file with the hottest line comes first.
  function sources({ lines, total }) {
    const byFile = new Map();
    for (const [name, file, line, count] of lines) {
      if (onlyFunction !== undefined && name !== onlyFunction) continue;
      const counts = byFile.get(file) ?? byFile.set(file, new Map()).get(file);
      counts.set(line, (counts.get(line) ?? 0) + count);
    }
    const parts = [...byFile].flatMap(([file, counts]) => annotated(file, counts, total));
    return element("div", { class: "sources" }, ...(parts.length ? parts : [note("It has no line among the hottest.")]));
  }

  function show(name) {
    onlyFunction = name;
    const counts = hot.subjects[choice.selectedIndex].events[event];
    amount.textContent = `${counts.amount}. A region has only its own code. Choose a function for its lines alone.`;
    body.replaceChildren(element("div", {}, functionList(counts)), sources(counts));
  }

  const options = hot.subjects.map(({ title }) => element("option", {}, title));
  const choice = element("select", { "aria-label": "Region", change: () => show() }, ...options);
  const eventTabs = tabs(hot.events, (title) => {
    event = hot.events.indexOf(title);
    show();
  });
  eventTabs.press(hot.events[event]);
  document.getElementById("hot").append(element("div", { class: "bar" }, choice, eventTabs), amount, body);
  show();

  addEventListener("region-chosen", ({ detail: region }) => {
    const index = hot.subjects.findIndex((subject) => subject.region === region);
    if (index < 0) return;
    choice.selectedIndex = index;
    show();
  });
}
