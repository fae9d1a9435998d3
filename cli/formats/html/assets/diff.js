// The table of a comparison: a row for each region, and under it one for each measure.

{
  const ANY = "any change";
  const rows = new Rows(dataOf("diff-data"));
  const change = rows.columns.find(({ heading }) => heading === "change");
  const measures = new Set(rows.all.filter((row) => row.depth).map((row) => row.label));
  let picked = ANY;

  // A region stands where its row of the picked measure would. The measures keep their order.
  const sortKey = (row, column) => {
    if (row.depth) return undefined;
    if (!column) return row.label;
    const measure = row.children.find(({ label }) => label === picked);
    return measure && table.keyOf(measure, column);
  };
  const classOf = (row) => (!row.depth ? "path" : row.label === picked ? "picked" : "");
  const table = new Table(rows, { sortKey, classOf });
  const picker = tabs([ANY, ...measures], (measure) => {
    picked = measure;
    table.sort(measure === ANY ? undefined : change);
  });
  const search = searchBox((query) => {
    for (const row of rows.search(query, ({ depth }) => depth === 0)) row.isOpen = true;
    table.refresh();
  });
  // A heading needs a measure to sort by.
  table.element.addEventListener("click", ({ target }) => {
    if (picked !== ANY || !target.closest("th:not(:first-child) button")) return;
    picked = rows.all.find((row) => row.depth && !["calls", "operations"].includes(row.label))?.label ?? "calls";
    picker.press(picked);
  }, true);

  if (rows.all.length) {
    for (const row of rows.all) row.isOpen = true;
    const bar = element("div", { class: "bar" }, element("span", { class: "muted" }, "Sort by"), picker, search);
    document.getElementById("diff").append(bar, table.element);
    table.showColumns(rows.columns);
  }
}
