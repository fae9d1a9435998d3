// Draws the charts as SVG.

const abbreviated = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const compact = (value) => (value < 1e5 ? grouped(value) : abbreviated.format(value));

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

// From a round value to a round value, with ticks at 1, 2 and 5 where there is room. 0 lies at the foot.
function logScale(min, max) {
  const round = Array.from({ length: 21 }, (_, power) => [1, 2, 5].map((factor) => factor * 10 ** power)).flat();
  const first = round.findLastIndex((value) => value <= Math.max(min, 1));
  const last = round.findIndex((value) => value >= max);
  const spanned = round.slice(first, last + 1);
  const ticks = spanned.length <= 8 ? spanned : spanned.filter((_, i) => (first + i) % 3 === 0);
  const place = (value) => Math.max(0, Math.log(value / round[first])) / Math.log(round[last] / round[first]);
  return { ticks, place, isLogarithmic: true };
}

// A frame with a vertical axis. `x` takes a share of the width, and `y` a value.
function plot(host, label, scale, format) {
  const svg = host.appendChild(shape("svg", { role: "img", "aria-label": label }));
  const { width, height } = svg.getBoundingClientRect();
  const [left, top, foot] = [54, 20, height - 34];
  const x = (share) => left + share * (width - left - 4);
  const y = (value) => foot - scale.place(value) * (foot - top);
  const add = (...parts) => svg.appendChild(shape(...parts));
  for (const tick of scale.ticks) {
    add("line", { class: "grid", x1: x(0), x2: x(1), y1: y(tick), y2: y(tick) });
    add("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, format(tick));
  }
  if (scale.isLogarithmic) add("text", { x: 0, y: 8 }, "logarithmic axis");
  // Keeps the ticks of two lines clear of their names.
  const anchorAt = (share) => (share < 0.04 ? "start" : share > 0.94 ? "end" : "middle");
  return {
    x, y, add, foot,
    // Each text is a line under the one before.
    tick: (share, ...texts) => {
      add("line", { class: "tick", x1: x(share), x2: x(share), y1: foot, y2: foot + 4 });
      texts.forEach((text, line) =>
        add("text", { class: "along", x: x(share), y: foot + 16 + 13 * line, "text-anchor": texts.length > 1 ? anchorAt(share) : "middle" }, text));
    },
    // Of the lines of the ticks.
    name: (line, text) => add("text", { x: left - 8, y: foot + 16 + 13 * line, "text-anchor": "end" }, text),
    probe: (i, count, text) =>
      add("rect", { class: "probe", x: x(i / count), width: x(1 / count) - left, y: top, height: foot - top },
          shape("title", {}, text)),
  };
}

// The axis is logarithmic where a few calls would flatten the rest.
function drawSeries(host, series, format) {
  const { points, calls, median } = series;
  const max = Math.max(...points.map((point) => point[2]));
  const min = Math.min(...points.map((point) => point[0]));
  const chart = plot(host, "Each call in order", median > 0 && max > 20 * median ? logScale(min, max) : linearScale(max), format);
  const x = (i) => chart.x((i + 0.5) / points.length);
  const shareOf = (number) => (number - 0.5) / calls;
  const strokes = points.map(([low, , high], i) => `M${x(i)},${chart.y(low)}V${chart.y(high)}`);
  chart.add("path", { class: "range", d: strokes.join("") });
  chart.add("polyline", { class: "mean", points: points.map(([, mean], i) => `${x(i)},${chart.y(mean)}`).join(" ") });
  points.forEach(([low, mean, high], i) => {
    if (points.length <= 60) chart.add("circle", { class: "mark", cx: x(i), cy: chart.y(mean), r: 2 });
    const [first, last] = [Math.floor((i * calls) / points.length) + 1, Math.floor(((i + 1) * calls) / points.length)];
    chart.probe(i, points.length, first === last
      ? `call ${grouped(first)}: ${format(high)}`
      : `calls ${grouped(first)} to ${grouped(last)}: ${format(low)} to ${format(high)}, mean ${format(mean)}`);
  });
  // Only calls that stand out are marked, and the greatest has its value.
  series.greatest.filter(([, , value]) => value > 2 * median).forEach(([number, start, value], rank) => {
    const [cx, cy] = [chart.x(shareOf(number)), chart.y(value)];
    chart.add("line", { class: "slow", x1: cx, x2: cx, y1: chart.y(median), y2: cy });
    const hint = shape("title", {}, `call ${grouped(number)}: ${format(value)}, at ${duration(start)}`);
    chart.add("circle", { class: "slow", cx, cy, r: 4 }, hint);
    if (rank) return;
    const isLeft = shareOf(number) < 0.8;
    chart.add("text", { class: "slow", x: cx + (isLeft ? 8 : -8), y: cy + 4, "text-anchor": isLeft ? "start" : "end" }, format(value));
  });
  for (const [number, start] of series.ticks) chart.tick(shareOf(number), compact(number), duration(start));
  chart.name(0, "call");
  chart.name(1, "elapsed");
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
  const step = Math.ceil(bins.length / 5);
  for (let i = 0; i < bins.length; i += step) {
    const [low, high] = bins[i];
    chart.tick((i + (low === high ? 0.5 : 0)) / bins.length, format(low));
  }
  const sizeOf = ([low, high]) => high - low + 1;
  const isLogarithmic = bins.some((bin) => sizeOf(bin) > 2 * sizeOf(bins[0]));
  chart.add("text", { x: 0, y: 8 }, "calls");
  if (isLogarithmic) chart.add("text", { x: chart.x(0.5), y: chart.foot + 30, "text-anchor": "middle" }, "logarithmic axis");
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
