// Joins the controls, the table and the details of the report's page.

{
  const LABELS_WIDTH = 330;
  const FEW_ROWS = 10;
  const ONLY_IN_DETAILS = ["min", "max", "uncertainty"];
  const report = dataOf("report-data");
  const tree = report.tree && new View(report.tree, report.events);
  const flat = report.flat && new View(report.flat, report.events);
  const views = new Map([["Tree", tree], ["Flat", flat]].filter(([, view]) => view));
  const titleOf = (view) => (view === tree ? "Tree" : "Flat");
  let view = tree ?? flat;
  let event = report.event;
  let columnSet = report.startsOnMetrics ? "Metrics" : report.events[event].name;

  const details = new Details(report, { tree, flat }, goTo);
  const showDetails = () => view.table.chosen && details.show(view, view.table.chosen, event);
  for (const each of views.values()) {
    each.table = new Table(each, { onChoose: showDetails, classOf: (row) => (row.isCaller ? "caller" : "") });
  }

  // By title: what gives the columns that follow those of the calls.
  const columnSets = new Map(report.events.map(({ name }, index) => [name, () =>
    view.columnsOf(index).filter(({ heading }) => !ONLY_IN_DETAILS.includes(heading))]));
  if (report.events.filter((_, index) => view.columnsOf(index).length).length > 1) {
    columnSets.set("All events", () => view.columnsOn("counts").filter(({ group, heading }) => group && heading === "total"));
  }
  columnSets.set("Metrics", () => view.columnsOn("metrics"));
  columnSets.set(report.ranksTitle, () => view.columnsOn("ranks"));

  const box = element("div", { class: "scroll" });
  const status = element("p", { class: "status muted" });
  const notes = element("div", { id: "notes" });
  const search = searchBox(find);
  const viewTabs = tabs([...views.keys()], (title) => switchTo(views.get(title)));
  const columnTabs = tabs([...columnSets.keys()].filter((title) => columnSets.get(title)().length), pickColumns);

  // An event's last columns give way to the names, since the details have them too.
  function fitted(columns) {
    const room = box.clientWidth - Math.min(LABELS_WIDTH, 0.45 * box.clientWidth);
    const kept = [...columns];
    const mayGo = ({ heading }) => !["total", "self"].includes(heading);
    while (kept.length && mayGo(kept.at(-1)) && kept.reduce((sum, column) => sum + widthOf(column), 0) > room) kept.pop();
    return kept;
  }

  function showColumns() {
    const { table } = view;
    const ofCalls = view.columnsOf().filter(({ heading }) => heading !== "threads");
    const columns = [...ofCalls, ...columnSets.get(columnSet)()];
    table.showColumns(columnSet === report.events[event].name ? fitted(columns) : columns);
    // The rows follow the event, by the same figure.
    const sorted = table.sorted?.column;
    const alike = sorted?.topic === "counts" && sorted.group && view.column(event, sorted.heading);
    if (alike && alike !== sorted) table.sort(alike, table.sorted.isAscending);
  }

  function pickColumns(title) {
    columnSet = title;
    const index = report.events.findIndex(({ name }) => name === title);
    if (index >= 0) event = index;
    showColumns();
    showDetails();
  }

  function showStatus(matches) {
    const all = counted(view.all.filter((row) => !row.isCaller).length, view === tree ? "path" : "name");
    const hints = "Arrow keys move and fold, and / searches.";
    status.textContent = matches ? `${grouped(matches.length)} of ${all} match.` : `${all}. ${hints}`;
  }

  // Chooses the costliest match, and a whole name before a part of one.
  function find(query) {
    const matches = view.search(query, (row) => view === tree || !row.isCaller);
    const exact = matches.filter(({ label }) => label === query);
    const best = query ? view.ranked(exact.length ? exact : matches, event)[0] : view.table.chosen;
    showStatus(query && matches);
    view.table.refresh();
    if (best) view.table.choose(best);
  }

  function switchTo(next) {
    view = next;
    viewTabs.press(titleOf(view));
    box.replaceChildren(view.table.element);
    box.scrollTop = 0;
    showColumns();
    notes.replaceChildren(...view.notes.map((text) => note(text)));
    find(search.value.trim());
    showDetails();
  }

  function goTo(next, row) {
    search.value = "";
    switchTo(next);
    view.table.choose(row);
    view.table.element.focus({ preventScroll: true });
  }

  // The arrows need no click on the table first, and work from the search box and the tabs too.
  addEventListener("keydown", (key) => {
    if (key.defaultPrevented || key.target.closest?.("#diff, #hot")) return;
    const isInSearch = key.target === search;
    if (key.key === "/" && !isInSearch) {
      key.preventDefault();
      search.select();
    }
    const isInView = box.getBoundingClientRect().bottom > 0;
    const moves = isInSearch ? /^Arrow(Up|Down)$/ : /^Arrow/;
    if (isInView && moves.test(key.key)) view.table.onKey(key);
  });
  addEventListener("resize", () => pickColumns(columnSet));

  const bar = element("div", { class: "bar" }, views.size > 1 ? viewTabs : "", search, columnTabs);
  document.getElementById("regions").append(bar, box, status, notes);
  columnTabs.press(columnSet);
  for (const each of views.values()) {
    each.table.showColumns([]);
    // Totals of names overlap, so it is self that ranks them.
    if (report.isSortedByTotal) each.table.sort(each.column(event, each === flat ? "self" : "total"));
    each.table.chosen = each === tree ? tree.openCostliestPath(event) : each.table.shown[0];
  }
  const main = document.querySelector("main");
  main.classList.toggle("few", view.all.length <= FEW_ROWS);
  // The panes end where the window does, whatever is above them.
  main.style.setProperty("--above", `${main.offsetTop}px`);
  switchTo(view);
}
