// The report's tree, or its list of names: which rows and columns there are, and where it opens.

// A tree of no more rows has nothing to hide.
const OPENED_WHOLE = 25;
const UNGROUPED_CALLERS = 3;

class View extends Rows {
  constructor(data, events) {
    super(data);
    this.events = events;
    this.notes = data.notes;
    this.byName = new Map();
    for (const row of this.all) {
      row.isCaller = data.regions[row.index] === null;
      row.region = data.regions[row.index];
      row.charts = data.charts[row.region];
      if (row.isCaller || !row.cells.length) continue;
      if (!this.byName.has(row.label)) this.byName.set(row.label, []);
      this.byName.get(row.label).push(row);
    }
    this.groupCallers();
    for (const column of this.columnsOn("counts")) column.hasBars = ["total", "self"].includes(column.heading);
  }

  // Many callers would push the regions inside out of sight, so they get a fold of their own.
  groupCallers() {
    this.all = this.all.flatMap((row) => {
      row.callers = row.children.filter(({ isCaller }) => isCaller);
      if (row.callers.length <= UNGROUPED_CALLERS || row.callers.length === row.children.length) return [row];
      const group = {
        label: counted(row.callers.length, "caller"), depth: row.depth + 1, cells: [], parent: row,
        children: [...row.callers], callers: [], isCaller: true, isOpen: false,
      };
      for (const caller of row.callers) Object.assign(caller, { parent: group, depth: group.depth + 1 });
      row.children = [group, ...row.children.filter(({ isCaller }) => !isCaller)];
      return [row, group];
    });
    this.all.forEach((row, index) => (row.index = index));
  }

  columnsOn(topic) {
    return this.columns.filter((column) => column.topic === topic);
  }

  // With no event, those of the calls.
  columnsOf(event) {
    return this.columnsOn("counts").filter(({ group }) => group === (this.events[event]?.name ?? ""));
  }

  column(event, heading) {
    return this.columnsOf(event).find((column) => column.heading === heading);
  }

  // A copy, from the largest down.
  ranked(rows, event, heading = "total") {
    const column = this.column(event, heading);
    const valueOf = (row) => this.cell(row, column).value ?? -1;
    return [...rows].sort((a, b) => valueOf(b) - valueOf(a));
  }

  // Returns the row on that path with the most of its own: of those with a series, if any has one.
  openCostliestPath(event) {
    const path = [];
    for (let row = this.root; row; ) {
      row.isOpen = true;
      const inner = row.children.filter(({ isCaller }) => !isCaller);
      row = this.ranked(inner, event)[0];
      if (row) path.push(row);
    }
    if (this.all.length <= OPENED_WHOLE) for (const row of this.all) row.isOpen = true;
    const withSeries = path.filter(({ charts }) => charts?.[event].series);
    return this.ranked(withSeries.length ? withSeries : path, event, "self")[0];
  }
}
