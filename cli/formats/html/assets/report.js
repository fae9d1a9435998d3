// Shows the figures and charts of the region and the event that the reader chose.

const details = JSON.parse(document.getElementById("details").textContent);
const regionRows = Array.from(document.querySelectorAll("#regions tbody tr"));
const panel = document.getElementById("detail");
const chosen = { region: 0, event: 0 };

const note = (text, tone = "muted") => element("p", { class: tone }, text);

function pathOf(index) {
  const names = [];
  for (let depth = Infinity; depth > 0; index--) {
    if (Number(regionRows[index].dataset.depth) >= depth) continue;
    depth = Number(regionRows[index].dataset.depth);
    names.unshift(regionRows[index].cells[0].textContent);
  }
  return names.join(" \u203A ");
}

function eventTabs() {
  const tabs = details.events.map(({ name }, event) => {
    const tab = element("button", { "aria-pressed": event === chosen.event }, name);
    tab.onclick = () => {
      choose({ event });
      panel.querySelector("[aria-pressed=true]").focus();
    };
    return tab;
  });
  return element("div", { class: "tabs" }, ...tabs);
}

function figuresOf(count, whole, format) {
  const figures = Object.entries({
    total: count.value,
    uncertainty: count.uncertainty,
    self: count.self,
    "least call": count.min,
    median: (whole && count.series?.median) || count.median,
    p99: whole ? count.series?.p99 : null,
    "greatest call": count.max,
  }).filter(([, value]) => value !== null && value !== undefined);
  return element("dl", { class: "figures" }, ...figures.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, format(value)))));
}

function coldNote({ first, usual }, format) {
  const times = usual ? `, ${grouped(Number((first / usual).toPrecision(2)))} times as much` : "";
  return note(`The first call was cold: ${format(first)} against a usual ${format(usual)}${times}.`, "warning");
}

function balanceText({ imbalance, threads, thread_count: all }) {
  const excess = imbalance === undefined ? "" : `The busiest is ${Math.round(100 * imbalance)}% above the mean. `;
  return excess + (threads.length < all ? `These are the busiest and the idlest of ${grouped(all)}.` : "");
}

function showCharts(count, format) {
  const charts = panel.appendChild(element("div", { class: "charts" }));
  const box = (title, style = "") => charts.appendChild(element("div", { class: style }, element("h3", {}, title)));
  // Every box is in place before any is measured.
  const series = count.series && box("Each call, in order", "wide");
  const bins = count.bins && box("Distribution");
  const threads = count.threads && box("Threads");
  if (series) {
    const logarithmic = drawSeries(series, count.series, format);
    const merged = count.series.points.length < count.series.calls;
    series.append(note((merged ? "The line is the mean; the band spans the least and greatest calls. " : "") +
                       (logarithmic ? "Logarithmic scale." : "")));
  }
  if (bins) {
    drawBins(bins, count.bins, format);
    bins.append(note(count.series ? "Calls in each range of values." : "Calls in each range, from the histogram."));
  }
  if (threads) {
    drawThreads(threads, count.threads, format);
    threads.append(note(balanceText(count)));
  }
}

function choose(choice) {
  regionRows[chosen.region].removeAttribute("aria-selected");
  Object.assign(chosen, choice);
  regionRows[chosen.region].setAttribute("aria-selected", true);
  panel.replaceChildren(element("h2", {}, pathOf(chosen.region)));
  const region = details.regions[chosen.region];
  if (!region) return panel.append(note(`Charts are for regions with figures: the ${details.charted} that took longest.`));

  const count = region.counts[chosen.event];
  const { duration: isDuration } = details.events[chosen.event];
  const format = isDuration ? duration : grouped;
  if (region.chain) panel.append(note(region.chain));
  panel.append(eventTabs(), figuresOf(count, !region.dropped, format));
  if (count.status !== "measured") panel.append(note([count.status, count.reason].filter(Boolean).join(": "), "warning"));
  if (region.dropped) panel.append(note(`The series lacks ${grouped(region.dropped)} of the calls.`, "warning"));
  if (count.series?.cold) panel.append(coldNote(count.series.cold, format));
  showCharts(count, isDuration ? duration : compact);
  if (!details.series) panel.append(note("Record with --series to see each call in order."));
}

if (regionRows.length) {
  regionRows.forEach((row, region) => onActivate(row, () => choose({ region })));
  addEventListener("resize", () => choose({}));
  // It opens on the first event that was counted, and the region that has most of it outside its children.
  const counted = (_, event) => details.regions.some((region) => region && region.counts[event].value !== null);
  const event = Math.max(0, details.events.findIndex(counted));
  const own = details.regions.map((region) => region?.counts[event].self ?? region?.counts[event].value ?? -1);
  choose({ event, region: own.reduce((most, value, i) => (value > own[most] ? i : most), 0) });
}
