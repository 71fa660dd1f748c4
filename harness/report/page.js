"use strict";
// Draws the report. Text from the results reaches the page only as text nodes and on canvases.

const { files, portable } = JSON.parse(document.getElementById("data").textContent);
const report = document.getElementById("report");
const backendColours = new Map([["opencl", "#0072b2"], ["gl-compute", "#e69f00"], ["gl-fragment", "#009e73"]]);
const otherColours = ["#7d6bb0", "#d55e00", "#56b4e9", "#cc79a7", "#009e73", "#e69f00", "#6b7280"];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

function add(parent, tag, text, className) {
  const element = parent.appendChild(document.createElement(tag));
  if (text !== undefined) element.textContent = text;
  if (className) element.className = className;
  return element;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) groups.has(key(item)) ? groups.get(key(item)).push(item) : groups.set(key(item), [item]);
  return groups;
}

const distinct = (items, key) => [...groupBy(items, key).keys()];
const colourOf = (row, index) => backendColours.get(row.backend) ?? otherColours[index % otherColours.length];

function formatTime(microseconds) {
  const [value, unit] = microseconds >= 1e6 ? [microseconds / 1e6, "s"] : microseconds >= 1e3 ? [microseconds / 1e3, "ms"] : [microseconds, "µs"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

function formatBytes(bytes) {
  return bytes >= 2 ** 20 ? `${bytes / 2 ** 20} MiB` : `${bytes / 2 ** 10} KiB`;
}

function describeProblem(row) {
  const parameters = Object.entries(row.parameters).map(([name, value]) => `${name}=${value}`).join(", ");
  const ends = [row.input_on && `from ${row.input_on}`, row.output_on && `to ${row.output_on}`];
  return [row.workload + (parameters && ` (${parameters})`), row.pixel_format, row.content, ...ends].filter(Boolean).join(", ");
}

function machineOf(file) {
  const names = distinct(file.context.devices, (device) => device.name + (device.kind === "software" ? " (software)" : ""));
  return `${file.name}: ${names.join(" and ")}`;
}

const logAxis = (title, format) => ({
  type: "logarithmic",
  title: { display: true, text: title },
  afterBuildTicks: (axis) => { axis.ticks = axis.ticks.filter((tick) => /^[13]e/.test(tick.value.toExponential())); },
  ticks: { callback: format, maxRotation: 0 },
});

function addChart(parent, height, configuration) {
  const frame = add(parent, "div", undefined, "chart");
  frame.style.height = `${height}px`;
  new Chart(add(frame, "canvas"), configuration);
}

function addTable(parent, headers, className) {
  const table = add(parent, "table", undefined, className);
  const head = add(table, "tr");
  for (const header of headers) add(head, "th", header);
  return table;
}

/** A section with a heading for each key, and under it a panel for each file that has rows with that key. */
function addSection(title, rowsOf, keyOf, draw) {
  const entries = files.flatMap((file) => rowsOf(file).map((row) => ({ file, row })));
  if (entries.length === 0) return;
  add(report, "h2", title);
  for (const [key, group] of groupBy(entries, (entry) => keyOf(entry.row))) {
    add(report, "h3", key);
    const panels = add(report, "div", undefined, "panels");
    const byFile = [...groupBy(group, (entry) => entry.file)].map(([file, own]) => [add(panels, "div"), file, own]);
    for (const [panel, file, own] of byFile) {
      if (files.length > 1) add(panel, "p", machineOf(file), "quiet");
      draw(panel, own.map((entry) => entry.row));
    }
  }
}

function drawTimes(panel, unsorted) {
  const rows = [...unsorted].sort((a, b) => Boolean(a.approximate) - Boolean(b.approximate) || a.real_time - b.real_time);
  const intervals = {
    id: "intervals",
    afterDatasetsDraw({ ctx, scales: { x, y } }) {
      ctx.strokeStyle = ctx.fillStyle = "#1d2330";
      ctx.textBaseline = "middle";
      rows.forEach((row, i) => {
        const [low, high] = row.interval.map((time) => x.getPixelForValue(time));
        const middle = y.getPixelForValue(i);
        ctx.stroke(new Path2D(`M${low} ${middle - 4}v8m0 -4H${high}m0 -4v8`));
        ctx.fillText(formatTime(row.real_time), high + 6, middle);
      });
    },
  };
  const times = rows.map((row) => row.real_time);
  const label = (row) => row.label + (row.label.includes(row.variant) ? "" : ` (${row.variant})`) + (row.approximate ? ", approximate" : "");
  addChart(panel, 64 + 24 * rows.length, {
    type: "bar",
    data: { labels: rows.map(label), datasets: [{ data: times, backgroundColor: rows.map(colourOf) }] },
    options: {
      indexAxis: "y",
      layout: { padding: { right: 60 } },
      plugins: { legend: { display: false }, tooltip: { callbacks: { label: (item) => formatTime(item.raw) } } },
      scales: {
        x: { ...logAxis("median time, with its 95% interval", formatTime), min: Math.min(...times) / 4, max: Math.max(...times) * 1.5 },
        y: { grid: { display: false }, ticks: { autoSkip: false } },
      },
    },
    plugins: [intervals],
  });
}

function drawLines(panel, rows, amountOf, axis) {
  const series = [...groupBy(rows, (row) => row.label)];
  const byBackend = distinct(rows, (row) => row.backend).length === series.length;
  const datasets = series.map(([label, own], index) => {
    const colour = byBackend ? colourOf(own[0], index) : otherColours[index % otherColours.length];
    const data = own.map((row) => ({ x: amountOf(row), y: row.real_time })).sort((a, b) => a.x - b.x);
    return { label, data, showLine: true, borderColor: colour, backgroundColor: colour, borderDash: index >= otherColours.length ? [5, 4] : [] };
  });
  addChart(panel, 320, {
    type: "scatter",
    data: { datasets },
    options: {
      plugins: { legend: { labels: { boxWidth: 12 } }, tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${formatTime(item.raw.y)}` } } },
      scales: { x: axis, y: logAxis("time", formatTime) },
    },
  });
}

/** Each cell is shaded by how far it is behind the best of its backend in the same round. */
function drawHeatMap(panel, rows, settingOf) {
  const backends = distinct(rows, (row) => row.backend);
  const table = addTable(panel, ["", ...backends], "heat");
  for (const [setting, own] of groupBy(rows, settingOf)) {
    const line = add(table, "tr");
    add(line, "td", setting);
    for (const backend of backends) {
      const row = own.find((it) => it.backend === backend);
      const cell = add(line, "td", row === undefined ? "" : row.real_time ? formatTime(row.real_time) : "invalid");
      if (!row?.real_time) continue;
      const peers = rows.filter((it) => it.backend === backend && it.real_time);
      const rivals = peers.filter((it) => it.group === row.group);
      const behind = row.real_time / Math.min(...(rivals.length > 1 ? rivals : peers).map((it) => it.real_time));
      cell.style.background = `rgba(213, 94, 0, ${0.7 * Math.min(Math.log2(behind) / 2, 1)})`;
      cell.title = `${behind.toFixed(2)} times the best`;
    }
  }
}

function drawSteps(panel, rows) {
  const names = distinct(rows.flatMap((row) => row.steps), (step) => step.name);
  const total = (row, name) => row.steps.filter((step) => step.name === name).reduce((sum, step) => sum + step.real_time, 0);
  addChart(panel, 100 + 26 * rows.length, {
    type: "bar",
    data: {
      labels: rows.map((row) => row.label),
      datasets: names.map((name, i) => ({ label: name, data: rows.map((row) => total(row, name)), backgroundColor: otherColours[i % otherColours.length] })),
    },
    options: {
      indexAxis: "y",
      plugins: { legend: { labels: { boxWidth: 12 } }, tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${formatTime(item.raw)}` } } },
      scales: { x: { stacked: true, ticks: { callback: formatTime } }, y: { stacked: true, grid: { display: false }, ticks: { autoSkip: false } } },
    },
  });
}

function drawAgreement(panel, rows) {
  const table = addTable(panel, ["", "cases", "largest difference", "outcome"]);
  for (const [label, own] of groupBy(rows, (row) => (row.study ? row.backend : row.label))) {
    const line = add(table, "tr");
    const right = own.filter((row) => row.status === "ok");
    const failed = own.find((row) => row.status === "mismatch" || row.status === "error");
    add(line, "td", label);
    add(line, "td", `${right.length} of ${own.length}`);
    add(line, "td", right.length > 0 ? String(Math.max(...right.map((row) => row.max_error ?? 0))) : "");
    const verdict = right.length === 0 ? `unsupported: ${own[0].reason}` : right[0].baseline ? `agrees with ${right[0].baseline}` : "correct";
    add(line, "td", failed ? `${failed.status}: ${failed.reason}` : verdict, failed ? "wrong" : "");
  }
}

function addFindings(findings) {
  const list = add(report, "ul");
  for (const { subject, text } of findings) {
    const item = add(list, "li");
    add(item, "strong", `${subject}: `);
    item.append(text);
  }
}

for (const file of files) {
  const drivers = file.context.devices.map((device) => `${device.api} ${device.driver}`).join(", ");
  add(report, "p", `${machineOf(file)}; ${drivers}; ${file.context.date}; ${file.context.command}`, "quiet");
}

if (portable.length > 0 || files.some((file) => file.findings.length > 0)) add(report, "h2", "Findings");
if (portable.length > 0) {
  add(report, "h3", "What to ship when you cannot test every device");
  addFindings(portable);
}
for (const file of files.filter((it) => it.findings.length > 0)) {
  if (files.length > 1) add(report, "h3", machineOf(file));
  addFindings(file.findings);
}

const isWork = (row) => row.workload !== "interop";
const benched = (file) => file.benchmarks.filter((row) => isWork(row) && !row.study);
const withSize = (row) => `${describeProblem(row)}, ${row.width}x${row.height}${row.group?.endsWith("/cold") ? ", cold caches" : ""}`;
const inGroupsWith = (rows, key, varying) => [...groupBy(rows, key).values()].filter((own) => distinct(own, varying).length > 1).flat();
const trips = (file) => file.benchmarks.filter((row) => row.variant === "round-trip" || row.variant === "baseline");
const byPixels = (row) => row.width * row.height;

addSection("Times", benched, withSize, drawTimes);
addSection("Crossover by size", (file) => inGroupsWith(benched(file), describeProblem, byPixels), describeProblem,
  (panel, rows) => drawLines(panel, rows, (row) => byPixels(row) / 1e6, logAxis("megapixels", (value) => String(value))));
addSection("Group shapes",
  (file) => inGroupsWith(benched(file).filter((row) => row.label.includes("group=")), withSize, (row) => row.config.group), withSize,
  (panel, rows) => drawHeatMap(panel, rows, (row) => row.label.slice(row.label.indexOf("/") + 1)));
addSection("Studies",
  (file) => [...file.benchmarks, ...file.not_timed.filter((row) => row.reason?.startsWith("invalid"))].filter((row) => row.study),
  (row) => row.study, (panel, rows) => drawHeatMap(panel, rows, (row) => row.setting));
addSection("Crossing between OpenGL and OpenCL", (file) => inGroupsWith(trips(file).filter((row) => row.content === "buffer"), () => "", (row) => row.bytes),
  () => "A round trip, by the size of the buffer",
  (panel, rows) => drawLines(panel, rows, (row) => row.bytes, {
    type: "logarithmic",
    afterBuildTicks: (axis) => { axis.ticks = distinct(rows, (row) => row.bytes).map((value) => ({ value })); },
    ticks: { callback: formatBytes },
  }));
addSection("Steps", (file) => file.benchmarks.filter((row) => row.steps && (isWork(row) || row.bytes === 2 ** 24)),
  (row) => (isWork(row) ? withSize(row) : `Where the CPU waits in a round trip with a ${row.content} of ${formatBytes(row.bytes)}`), drawSteps);
addSection("Launches and barriers", (file) => file.benchmarks.filter((row) => row.variant === "launch" || row.variant === "barrier"),
  (row) => `${row.variant}: ${row.content}`, (panel, rows) => drawTimes(panel, rows.map((row) => ({ ...row, variant: "" }))));
addSection("Agreement", (file) => [...file.benchmarks, ...file.verified, ...file.not_timed].filter((row) => isWork(row) || row.variant === "stress"),
  (row) => row.study ?? (isWork(row) ? row.workload : "Stale frames between the APIs"), drawAgreement);
