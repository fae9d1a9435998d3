// The rows of a sheet as a tree that folds, sorts and filters.

const collator = new Intl.Collator("en", { numeric: true });

class Rows {
  constructor(sheet) {
    this.heading = sheet.heading;
    this.columns = sheet.columns.flatMap((column, index) => (column ? [{ ...column, index }] : []));
    this.cells = sheet.cells.map(([text, mark = "", value, tone = "", hint]) =>
      ({ text, mark, value: value ?? undefined, tone, hint: hint || undefined }));
    this.root = { children: [], isOpen: true };
    this.query = "";
    const ancestors = [this.root];
    this.all = sheet.rows.map(([label, depth, ...cells], index) => {
      ancestors.length = Math.min(ancestors.length, depth + 1);
      const row = { label, depth, cells, index, parent: ancestors.at(-1), children: [], isOpen: false };
      row.parent.children.push(row);
      ancestors.push(row);
      return row;
    });
  }

  cell(row, column) {
    return this.cells[row.cells[column?.index]] ?? { text: "", mark: "", tone: "" };
  }

  // From the outermost to the row itself.
  pathOf(row) {
    const path = [];
    for (let at = row; at !== this.root; at = at.parent) path.push(at);
    return path.reverse();
  }

  // Parents first. It does not recurse, since regions may be thousands deep.
  visible() {
    const list = [];
    const pending = [this.root];
    while (pending.length) {
      const row = pending.pop();
      if (row !== this.root) list.push(row);
      if (!row.isOpen) continue;
      for (let i = row.children.length; i--; ) {
        if (!row.children[i].isFilteredOut) pending.push(row.children[i]);
      }
    }
    return list;
  }

  reveal(row) {
    for (const outer of this.pathOf(row).slice(0, -1)) outer.isOpen = true;
  }

  // Among siblings. Rows with no key come last, and ties keep the sheet's order.
  sort(keyOf, isAscending) {
    const keys = this.all.map(keyOf);
    const compare = (left, right) => {
      const [a, b] = [keys[left.index], keys[right.index]];
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
      const order = typeof a === "string" ? collator.compare(a, b) : a - b;
      return isAscending ? order : -order;
    };
    for (const { children } of [this.root, ...this.all]) {
      children.sort((a, b) => !a.isCaller - !b.isCaller || compare(a, b) || a.index - b.index);
    }
  }

  // Leaves the rows that match, what is around them and what is inside them. Returns those that match.
  search(query, isSearched) {
    // The folds come back when the search ends.
    if (!this.query) this.foldsBefore = this.all.map((row) => row.isOpen);
    this.query = query.toLowerCase();
    const matches = [];
    for (const row of this.all) {
      row.isMatch = this.query !== "" && isSearched(row) && row.label.toLowerCase().includes(this.query);
      row.isWithinMatch = row.isMatch || row.parent.isWithinMatch;
      row.isFilteredOut = this.query !== "" && !row.isWithinMatch;
      row.isOpen = this.query === "" && this.foldsBefore[row.index];
      if (row.isMatch) matches.push(row);
    }
    for (const row of matches) {
      for (let outer = row.parent; !outer.isOpen; outer = outer.parent) {
        outer.isOpen = true;
        outer.isFilteredOut = false;
      }
    }
    return matches;
  }
}
