// Draws `Rows` as a table. Of a long one, only the rows near the window are elements.

const ROW_HEIGHT = 26;
const DRAWN_WHOLE = 200;
const MOST_INDENTED = 24;

// In pixels. It is fixed, or it would change with the rows that are drawn.
const widthOf = ({ width, heading }) => Math.ceil(Math.max(width * 8 + 16, heading.length * 7.5 + 28));

class Table {
  // `onChoose` is given a row. `sortKey` is given a row and a column, which is null for the labels.
  constructor(rows, { onChoose = () => {}, sortKey, classOf = () => "" } = {}) {
    Object.assign(this, { rows, onChoose, classOf, shown: [] });
    this.sortKey = sortKey ?? ((row, column) => this.keyOf(row, column));
    this.body = element("tbody");
    const keydown = (event) => this.onKey(event);
    this.element = element("table", { class: "sheet", role: "treegrid", tabindex: 0, keydown });
    addEventListener("scroll", () => this.drawIfMoved(), true);
    addEventListener("resize", () => this.drawIfMoved());
  }

  keyOf(row, column) {
    if (!column) return row.label;
    const cell = this.rows.cell(row, column);
    return column.isText ? cell.text || undefined : cell.value;
  }

  showColumns(columns) {
    this.columns = columns;
    for (const column of columns.filter(({ hasBars }) => hasBars)) {
      column.most ??= this.rows.all.reduce((most, row) => Math.max(most, this.keyOf(row, column) ?? 0), 0);
    }
    this.drawHead();
    this.refresh();
  }

  // A null column is that of the labels. An undefined one restores the sheet's order.
  sort(column, isAscending = false) {
    this.sorted = { column, isAscending };
    this.rows.sort((row) => (column === undefined ? undefined : this.sortKey(row, column)), isAscending);
    this.drawHead();
    this.refresh();
  }

  headingOf(column) {
    const isSorted = this.sorted?.column === column;
    const isText = !column || column.isText;
    const click = () => {
      const place = this.columns.indexOf(column) + 1;
      this.sort(column, isSorted ? !this.sorted.isAscending : isText);
      this.element.querySelectorAll("th button")[place].focus({ preventScroll: true });
      this.element.parentNode.scrollTop = 0;
    };
    const order = this.sorted?.isAscending ? "ascending" : "descending";
    const attributes = { class: isText ? "text" : "", title: column?.note || undefined };
    const button = element("button", { click }, column?.heading ?? this.rows.heading);
    return element("th", { ...attributes, "aria-sort": isSorted ? order : undefined }, button);
  }

  drawHead() {
    const groups = [];
    for (const column of this.columns) {
      if (groups.at(-1)?.[0].group !== column.group) groups.push([]);
      groups.at(-1).push(column);
    }
    const widths = groups.flatMap((group) =>
      group.map((column) => Math.max(widthOf(column), Math.ceil((column.group.length * 7 + 24) / group.length))));
    this.element.style.setProperty("--figures", `${widths.reduce((sum, width) => sum + width, 0)}px`);
    const head = element("thead");
    if (this.columns.some(({ group }) => group)) {
      const titles = groups.map((group) => element("td", { colspan: group.length }, group[0].group));
      head.append(element("tr", { class: "groups" }, element("td"), ...titles));
    }
    head.append(element("tr", {}, ...[null, ...this.columns].map((column) => this.headingOf(column))));
    const sizes = widths.map((width, i) =>
      element("col", { style: `width:calc(${width}px + ${this.columns[i].hasBars ? "var(--for-bars, 0px)" : "0px"})` }));
    this.element.replaceChildren(element("colgroup", {}, element("col"), ...sizes), head, this.body);
  }

  labelOf(row) {
    const text = element("bdi", {}, row.label);
    const start = row.isMatch ? row.label.toLowerCase().indexOf(this.rows.query) : -1;
    if (start >= 0) {
      const end = start + this.rows.query.length;
      text.replaceChildren(row.label.slice(0, start), element("mark", {}, row.label.slice(start, end)),
                           row.label.slice(end));
    }
    const click = () => this.setOpen(row, !row.isOpen);
    const fold = row.children.length ? element("button", { class: "fold", tabindex: -1, "aria-label": "fold", click }) : "";
    const style = `--depth:${Math.min(row.depth, MOST_INDENTED)}`;
    const colspan = row.cells.length ? undefined : this.columns.length + 1;
    return element("td", { class: "label", style, colspan, title: row.label }, fold, element("div", {}, text));
  }

  cellOf(row, column) {
    const { text, mark, value, tone, hint } = this.rows.cell(row, column);
    const style = column.most && value ? `--bar:${((100 * value) / column.most).toFixed(1)}%` : undefined;
    const attributes = { class: column.isText ? `text ${tone}` : tone, title: hint, style };
    return element("td", attributes, text, element("span", { class: "sign" }, mark));
  }

  elementOf(row) {
    const click = () => {
      this.choose(row);
      this.element.focus({ preventScroll: true });
    };
    const attributes = {
      class: this.classOf(row),
      "aria-level": row.depth + 1,
      "aria-selected": row === this.chosen,
      "aria-expanded": row.children.length ? row.isOpen : undefined,
    };
    const cells = row.cells.length ? this.columns.map((column) => this.cellOf(row, column)) : [];
    return element("tr", { ...attributes, click }, this.labelOf(row), ...cells);
  }

  // The first row to draw and the one after the last. They move in steps, so that most scrolling draws nothing.
  range() {
    const count = this.shown.length;
    if (count <= DRAWN_WHOLE) return [0, count];
    const step = 20;
    const above = Math.floor(-this.body.getBoundingClientRect().top / ROW_HEIGHT / step) * step;
    const size = Math.ceil(innerHeight / ROW_HEIGHT) + 3 * step;
    const first = Math.max(0, Math.min(above - step, count - size));
    return [first, Math.min(first + size, count)];
  }

  draw() {
    const [first, end] = this.range();
    this.drawn = [first, end].join();
    const gap = (count) => (count ? [element("tr", { class: "gap", style: `height:${count * ROW_HEIGHT}px` })] : []);
    this.elements = new Map(this.shown.slice(first, end).map((row) => [row, this.elementOf(row)]));
    this.body.replaceChildren(...gap(first), ...this.elements.values(), ...gap(this.shown.length - end));
  }

  drawIfMoved() {
    if (this.element.isConnected && this.range().join() !== this.drawn) this.draw();
  }

  refresh() {
    this.shown = this.rows.visible();
    this.draw();
  }

  setOpen(row, isOpen) {
    row.isOpen = isOpen;
    this.refresh();
  }

  choose(row) {
    this.elements.get(this.chosen)?.setAttribute("aria-selected", false);
    this.elements.get(row)?.setAttribute("aria-selected", true);
    this.chosen = row;
    if (!this.shown.includes(row)) {
      this.rows.reveal(row);
      this.refresh();
    }
    this.scrollTo(row);
    this.onChoose(row);
  }

  // The row may have no element yet.
  scrollTo(row) {
    const top = this.body.getBoundingClientRect().top + this.shown.indexOf(row) * ROW_HEIGHT;
    const box = this.element.closest(".scroll");
    const start = box ? box.getBoundingClientRect().top : 0;
    const end = start + (box ? box.clientHeight : document.documentElement.clientHeight);
    const above = top - (start + this.element.tHead.offsetHeight);
    const below = top + ROW_HEIGHT - end;
    (box ?? window).scrollBy(0, above < 0 ? above : Math.max(below, 0));
    this.drawIfMoved();
  }

  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || !this.shown.length) return;
    const at = this.shown.indexOf(this.chosen);
    const row = this.shown[at];
    const goTo = (place) => this.choose(this.shown[Math.max(0, Math.min(place, this.shown.length - 1))]);
    const actions = {
      ArrowDown: () => goTo(at + 1),
      ArrowUp: () => goTo(at - 1),
      PageDown: () => goTo(at + 20),
      PageUp: () => goTo(at - 20),
      Home: () => goTo(0),
      End: () => goTo(Infinity),
      ArrowRight: () => {
        if (!row?.children.length) return;
        if (row.isOpen) goTo(at + 1);
        else this.setOpen(row, true);
      },
      ArrowLeft: () => {
        if (row?.isOpen && row.children.length) this.setOpen(row, false);
        else if (row?.depth) this.choose(row.parent);
      },
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}
