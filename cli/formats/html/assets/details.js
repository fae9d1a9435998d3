// The panel of the chosen row: its figures, its callers and its charts.

const MOST_LISTED = 5;

function titleOfList(noun, count) {
  if (count > MOST_LISTED) return `The ${MOST_LISTED} costliest of its ${counted(count, noun)}`;
  return count === 1 ? `Its ${noun}` : `Its ${noun}s`;
}

class Details {
  // `goTo` is given a view and a row of it.
  constructor(report, { tree, flat }, goTo) {
    Object.assign(this, { report, tree, flat, goTo });
    this.panel = document.getElementById("detail");
  }

  show(view, row, event) {
    // The fold of a region's callers has no figures of its own.
    if (row.isCaller && !row.cells.length) return this.show(view, row.parent, event);
    Object.assign(this, { view, row, event });
    this.panel.replaceChildren();
    this.addTitle();
    if (view === (this.tree ?? this.flat)) dispatchEvent(new CustomEvent("region-chosen", { detail: row.region }));
    if (!row.cells.length) return this.panel.append(note("It has no figures, and is shown for the regions inside it."));
    this.addFigures(this.report.events[event].name, [...view.columnsOf(), ...view.columnsOf(event)]);
    this.addFigures("Metrics", view.columnsOn("metrics").filter(({ isText }) => !isText), true);
    // The bar of the top-down shares has the region's sentence.
    for (const column of view.columnsOn("metrics").filter(({ isText }) => isText)) {
      const { hint } = view.cell(row, column);
      if (hint) this.panel.append(note(hint));
    }
    const paths = row.isCaller ? [] : this.tree?.byName.get(row.label) ?? [];
    const sum = row.isCaller ? undefined : this.flat?.byName.get(row.label)?.[0];
    // A name may have paths that --top left out.
    const callsOf = (of, at) => of.cell(at, of.column(undefined, "calls")).value;
    const hasOnePath = paths.length === 1 && (!sum || callsOf(this.flat, sum) === callsOf(this.tree, paths[0]));
    const charts = (row.charts ?? (hasOnePath ? paths[0].charts : undefined))?.[event];
    if (charts?.series) this.addSeries(charts.series);
    if (!row.isCaller) this.addCallers(sum, hasOnePath);
    if (view === this.flat && paths.length) this.addPaths(paths);
    if (charts?.threads) this.addThreads(charts);
    if (charts?.bins) this.addBins(charts);
    this.addOtherEvents();
    for (const title of [this.report.events[event].name, "calls"].map((name) => `${name} ${this.report.ranksTitle.toLowerCase()}`)) {
      this.addFigures(title, view.columnsOn("ranks").filter(({ group }) => group === title));
    }
    if (!charts && !row.isCaller) this.panel.append(note("Only the costliest regions have charts: --filter makes a page of others."));
    if (charts?.bins && !this.report.hasSeries) this.panel.append(note("Record with --series to see each call in order."));
  }

  // Each has its own element, so that a chart can be measured as it is drawn.
  addPart(name, title) {
    return this.panel.appendChild(element("div", { class: name }, element("h3", {}, title)));
  }

  link(view, row, text = row.label) {
    return element("button", { class: "link", title: text, click: () => this.goTo(view, row) }, element("bdi", {}, text));
  }

  figure(tag, view, row, column) {
    const { text, mark, tone, hint } = view.cell(row, column);
    return element(tag, { class: tone, title: hint }, text + mark);
  }

  addTitle() {
    const outer = this.view.pathOf(this.row).slice(0, -1);
    const steps = outer.slice(-MOST_LISTED).flatMap((row) => [this.link(this.view, row), " \u203A "]);
    const path = element("p", { class: "outer" }, outer.length > MOST_LISTED ? "\u2026 \u203A " : "", ...steps);
    this.panel.append(element("hgroup", {}, outer.length ? path : "", element("h2", {}, this.row.label)));
  }

  addFigures(title, columns, namesGroups = false) {
    const figures = columns.filter((column) => this.view.cell(this.row, column).text).map((column) => {
      const name = element("dt", { title: column.note || undefined }, `${namesGroups ? column.group : ""} ${column.heading}`.trim());
      return element("div", {}, name, this.figure("dd", this.view, this.row, column));
    });
    if (figures.length) this.addPart("figures", title).append(element("dl", {}, ...figures));
  }

  // Each line is a label and a function that gives the cell under a heading.
  addList(host, headings, lines) {
    const head = element("tr", {}, element("th"), ...headings.map((heading) => element("th", {}, heading)));
    const rows = lines.map(([label, cellOf]) => element("tr", {}, element("td", {}, label), ...headings.map(cellOf)));
    host.append(element("table", { class: "list" }, head, ...rows));
  }

  addRows(host, view, rows, labelOf) {
    const columnOf = (heading) => view.column(heading === "calls" ? undefined : this.event, heading);
    const lines = view.ranked(rows, this.event).slice(0, MOST_LISTED).map((row) =>
      [this.link(view, row, labelOf?.(row)), (heading) => this.figure("td", view, row, columnOf(heading))]);
    this.addList(host, ["calls", "total", "self"], lines);
  }

  // `sum` is the row of the name in the flat view.
  addCallers(sum, hasOnePath) {
    const { view, row, flat, tree } = this;
    if (view === tree && sum && !hasOnePath) this.addRows(this.addPart("sum", "Summed over all its paths"), flat, [sum]);
    const { callers } = sum ?? row;
    const isInTheTitle = view === tree && hasOnePath && !row.callers.length;
    if (!callers.length || isInTheTitle) return;
    this.addRows(this.addPart("callers", titleOfList("caller", callers.length)), sum ? flat : view, callers);
  }

  addPaths(paths) {
    const { tree } = this;
    const textOf = (path) => tree.pathOf(path.parent).map(({ label }) => `${label} \u203A`).join(" ") || "(outermost)";
    this.addRows(this.addPart("paths", titleOfList("path", paths.length)), tree, paths, textOf);
  }

  addOtherEvents() {
    const { view, row } = this;
    const headings = ["total", "self", "median", "max"];
    const lines = this.report.events.flatMap(({ name }, event) =>
      event === this.event || !view.columnsOf(event).length
        ? []
        : [[name, (heading) => this.figure("td", view, row, view.column(event, heading))]]);
    if (lines.length) this.addList(this.addPart("events", "Other events"), headings, lines);
  }

  get format() {
    return this.report.events[this.event].isDuration ? duration : compact;
  }

  addSeries(series) {
    const { format } = this;
    const host = this.addPart("series", "Each call, in order");
    drawSeries(host, series, format);
    const [number, start, value] = series.greatest[0];
    const word = this.report.events[this.event].isDuration ? "slowest" : "greatest";
    const legend = series.points.length < series.calls ? " The line is the mean, and each stroke reaches the greatest of its calls." : "";
    host.append(note(`The ${word} is call ${grouped(number)}: ${format(value)}, at ${duration(start)}.${legend}`));
    if (series.dropped) host.append(note(`The series lacks ${grouped(series.dropped)} of the calls.`, "warning"));
    if (series.cold) {
      const { first, usual } = series.cold;
      host.append(note(`The first call was cold: ${format(first)} against a usual ${format(usual)}.`, "warning"));
    }
  }

  addBins({ bins, series }) {
    drawBins(this.addPart("bins", series ? "Distribution" : "Distribution, from the histogram"), bins, this.format);
  }

  addThreads({ threads, imbalance, thread_count: all }) {
    const host = this.addPart("threads", "Threads");
    drawThreads(host, threads, this.format);
    const excess = imbalance === undefined ? "" : `The busiest is ${Math.round(100 * imbalance)}% above the mean. `;
    host.append(note(excess + (threads.length < all ? `These are the busiest and the idlest of ${grouped(all)}.` : "")));
  }
}
