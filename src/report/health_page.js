// Each row of a plot is a time and then [lowest, mean, highest], for the term and maybe for its fit.
window.addEventListener("load", () => {
  for (const plot of Array.from(document.querySelectorAll(".plot"))) {
    const rows = JSON.parse(plot.dataset.rows);
    const plain = (digits) => (value) => String(Number(value.toPrecision(digits)));
    new Dygraph(plot, rows, {
      labels: ["x", "value", "fit"].slice(0, rows[0].length),
      xlabel: plot.dataset.axis,
      customBars: true,
      fillAlpha: 0.3,
      colors: ["#1f63a8", "#c2410c"],
      series: { fit: { strokePattern: Dygraph.DASHED_LINE, strokeWidth: 2 } },
      drawPoints: rows.length < 50,
      pointSize: 2,
      xRangePad: 4,
      gridLineColor: "#ddd",
      axes: { y: { axisLabelWidth: 72, axisLabelFormatter: plain(8), valueFormatter: plain(7) } },
    });
  }
});
