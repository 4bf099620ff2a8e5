const OPTIONS = { displayModeBar: false };
const NARROW_PIXELS = 640;
const figures = new Map(
  [...document.querySelectorAll(".chart")].map((chart) => [chart, chart.firstElementChild.textContent]),
);
const shown = () => [...figures.keys()].filter((chart) => !chart.closest("details:not([open])"));
const isStale = (chart) => chart.dataset.drawnAt !== String(chart.clientWidth);

function layoutAt(width, layout) {
  const changes = (width < NARROW_PIXELS && layout.meta?.narrow) || {};
  for (const [key, value] of Object.entries(changes)) {
    layout[key] = typeof value === "object" ? { ...layout[key], ...value } : value;
  }
  return { ...layout, width };
}

function draw(chart) {
  const figure = JSON.parse(figures.get(chart));
  const layout = layoutAt(chart.clientWidth, figure.layout);
  chart.style.height = `${layout.height}px`;
  Plotly.newPlot(chart, figure.data, layout, OPTIONS);
  chart.dataset.drawnAt = layout.width;
}

// One chart at a time, so that the page can be read while the rest are drawn.
function drawNext() {
  const chart = shown().find(isStale);
  if (chart) {
    draw(chart);
    setTimeout(drawNext);
  }
  document.body.dataset.drawn = String(!chart);
}

// Paper cannot be clicked, so what a printout needs is unfolded for it.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details.printed:not([open])")];
  unfolded.forEach((details) => (details.open = true));
  document.body.classList.add("printing");
  shown().filter(isStale).forEach(draw);
});
addEventListener("afterprint", () => {
  unfolded.forEach((details) => (details.open = false));
  document.body.classList.remove("printing");
  drawNext();
});
document.addEventListener("toggle", drawNext, true);
addEventListener("resize", drawNext);
drawNext();
