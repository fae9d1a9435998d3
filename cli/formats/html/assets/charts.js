// Draws the charts as SVG. Text only ever enters the page as text nodes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const grouped = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
const compact = (value) =>
  value < 1e5 ? grouped(value) : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

function duration(nanoseconds) {
  const units = [[1e9, "s"], [1e6, "ms"], [1e3, "us"]];
  const [size, unit] = units.find(([least]) => nanoseconds >= least * 0.9995) ?? [1, "ns"];
  return `${grouped(Number((nanoseconds / size).toPrecision(3)))} ${unit}`;
}

// Whole, round values from 0 to at least `max`.
function linearScale(max) {
  const power = 10 ** Math.floor(Math.log10(Math.max(max / 4, 1)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * 4 >= max);
  const ticks = Array.from({ length: Math.max(1, Math.ceil(max / step)) + 1 }, (_, i) => i * step);
  return { ticks, place: (value) => value / ticks.at(-1) };
}

// Powers of ten. 0 lies at the foot.
function logScale(min, max) {
  const low = Math.floor(Math.log10(Math.max(min, 1)));
  const high = Math.ceil(Math.log10(max));
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  return { ticks, place: (value) => Math.max(0, Math.log10(value) - low) / (high - low) };
}

// A frame with a vertical axis. `x` takes a share of the width, and `y` a value.
function plot(host, label, scale, format) {
  const svg = host.appendChild(shape("svg", { role: "img", "aria-label": label }));
  const { width, height } = svg.getBoundingClientRect();
  const [left, top, foot] = [54, 8, height - 20];
  const x = (share) => left + share * (width - left - 4);
  const y = (value) => foot - scale.place(value) * (foot - top);
  const add = (...parts) => svg.appendChild(shape(...parts));
  for (const tick of scale.ticks) {
    add("line", { class: "grid", x1: x(0), x2: x(1), y1: y(tick), y2: y(tick) });
    add("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, format(tick));
  }
  return {
    x, y, add, foot,
    caption: (share, text, anchor) => add("text", { x: x(share), y: height - 4, "text-anchor": anchor }, text),
    probe: (i, count, text) =>
      add("rect", { class: "probe", x: x(i / count), width: x(1 / count) - left, y: top, height: foot - top },
          shape("title", {}, text)),
  };
}

// Returns whether the scale is logarithmic, as it is where a few calls would flatten the rest.
function drawSeries(host, series, format) {
  const { points, calls } = series;
  const max = Math.max(...points.map((point) => point[2]));
  const logarithmic = series.median > 0 && max > 20 * series.median;
  const scale = logarithmic ? logScale(Math.min(...points.map((point) => point[0])), max) : linearScale(max);
  const chart = plot(host, "Each call in order", scale, format);
  const x = (i) => chart.x((i + 0.5) / points.length);
  const line = (field) => points.map((point, i) => `${x(i)},${chart.y(point[field])}`);
  chart.add("polygon", { class: "band", points: [...line(2), ...line(0).reverse()].join(" ") });
  chart.add("polyline", { class: "mean", points: line(1).join(" ") });
  if (series.cold) chart.add("circle", { class: "cold", cx: x(0), cy: chart.y(series.cold.first), r: 4.5 });
  points.forEach(([low, mean, high], i) => {
    if (points.length <= 60) chart.add("circle", { class: "mark", cx: x(i), cy: chart.y(mean), r: 2 });
    const [first, last] = [Math.floor((i * calls) / points.length) + 1, Math.floor(((i + 1) * calls) / points.length)];
    chart.probe(i, points.length, first === last
      ? `call ${grouped(first)}: ${format(high)}`
      : `calls ${grouped(first)} to ${grouped(last)}: ${format(low)} to ${format(high)}, mean ${format(mean)}`);
  });
  chart.caption(0, "call 1", "start");
  chart.caption(1, grouped(calls), "end");
  return logarithmic;
}

function drawBins(host, bins, format) {
  const chart = plot(host, "Calls by value", linearScale(Math.max(...bins.map((bin) => bin[2]))), compact);
  const pitch = chart.x(1 / bins.length) - chart.x(0);
  const width = Math.min(Math.max(pitch - 1, 1), 48);
  bins.forEach(([low, high, calls], i) => {
    // Even a single call shows.
    const height = calls ? Math.max(2, chart.foot - chart.y(calls)) : 0;
    const x = chart.x((i + 0.5) / bins.length) - width / 2;
    chart.add("rect", { class: "mark", x, width, y: chart.foot - height, height });
    const range = low === high ? format(low) : `${format(low)} to ${format(high)}`;
    chart.probe(i, bins.length, `${range}: ${grouped(calls)} ${calls === 1 ? "call" : "calls"}`);
  });
  if (bins.length === 1 && bins[0][0] === bins[0][1]) return void chart.caption(0.5, format(bins[0][0]), "middle");
  chart.caption(0, format(bins[0][0]), "start");
  chart.caption(1, format(bins.at(-1)[1]), "end");
  const middle = bins.length >> 1;
  if (bins.length > 4) chart.caption((middle + 0.5) / bins.length, format(bins[middle][0]), "middle");
}

function drawThreads(host, threads, format) {
  const max = Math.max(1, ...threads.map((thread) => thread.value));
  const rows = threads.flatMap(({ name, id, calls, value }) => [
    element("span", { class: "muted" }, `${name} ${id}`),
    element("div", { style: `width:${(100 * value) / max}%`, title: `calls: ${grouped(calls)}` }),
    element("span", {}, value === null ? "not counted" : format(value)),
  ]);
  host.append(element("div", { class: "balance" }, ...rows));
}
