const OPTIONS = { displayModeBar: false };
const figures = new Map(
  [...document.querySelectorAll(".chart")].map((chart) => [chart, chart.firstElementChild.textContent]),
);
const shown = () => [...figures.keys()].filter((chart) => !chart.closest("details:not([open])"));

function draw(chart) {
  const figure = JSON.parse(figures.get(chart));
  Plotly.react(chart, figure.data, { ...figure.layout, width: chart.clientWidth }, OPTIONS);
  chart.dataset.drawnAt = chart.clientWidth;
}

const isStale = (chart) => chart.dataset.drawnAt !== String(chart.clientWidth);

// One chart at a time, so that the page can be read while the rest are drawn.
function drawNext() {
  const chart = shown().find(isStale);
  if (chart) {
    draw(chart);
    setTimeout(drawNext);
  }
  document.body.dataset.drawn = String(!chart);
}

drawNext();
document.addEventListener("toggle", drawNext, true);
addEventListener("resize", drawNext);
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  shown().filter(isStale).forEach(draw);
});
addEventListener("afterprint", () => {
  document.body.classList.remove("printing");
  drawNext();
});
