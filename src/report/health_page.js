// A plot holds a <data> for each run, whose rows are a time and then [lowest, mean, highest], for the term and maybe
// for its fit. dygraphs wants one table, with gaps where a run has no point.
function gatherCurves(plot) {
  const curves = [];
  for (const run of Array.from(plot.querySelectorAll("data"))) {
    const rows = JSON.parse(run.dataset.rows);
    const { label, colour } = run.dataset;
    curves.push({ label, rows, column: 1, style: { color: colour, drawPoints: rows.length < 50 } });
    if (rows[0].length > 2) {
      curves.push({ label: `${label}, fit`, rows, column: 2, style: { color: colour, strokePattern: Dygraph.DASHED_LINE } });
    }
    run.remove();
  }
  return curves;
}

function joinByTime(curves) {
  const table = new Map();
  curves.forEach(({ rows, column }, index) => {
    for (const row of rows) {
      if (!table.has(row[0])) table.set(row[0], [row[0], ...curves.map(() => null)]);
      table.get(row[0])[index + 1] = row[column];
    }
  });
  return Array.from(table.values()).sort((a, b) => a[0] - b[0]);
}

window.addEventListener("load", () => {
  const plots = Array.from(document.querySelectorAll(".plot"));
  const plain = (digits) => (value) => String(Number(value.toPrecision(digits)));
  // All take their full height before any is drawn, so that a scroll bar cannot change their width afterwards.
  plots.map(gatherCurves).forEach((curves, index) => {
    new Dygraph(plots[index], joinByTime(curves), {
      labels: ["x", ...curves.map((curve) => curve.label)],
      series: Object.fromEntries(curves.map((curve) => [curve.label, curve.style])),
      xlabel: plots[index].dataset.axis,
      customBars: true,
      connectSeparatedPoints: true,
      fillAlpha: 0.3,
      pointSize: 2,
      xRangePad: 4,
      gridLineColor: "#ddd",
      axes: { y: { axisLabelWidth: 72, axisLabelFormatter: plain(8), valueFormatter: plain(7) } },
    });
  });
});
