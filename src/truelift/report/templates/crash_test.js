const panels = [...document.querySelectorAll("#dose .panel")];
const picker = document.querySelector("#stone");

function showDose() {
  panels.forEach((panel, index) => {
    const slider = panel.querySelector("input");
    const stops = [...panel.querySelectorAll(".stop")];
    panel.hidden = index !== picker.selectedIndex;
    stops.forEach((stop, position) => stop.classList.toggle("current", position === slider.valueAsNumber));
    slider.setAttribute("aria-valuetext", `level ${stops[slider.valueAsNumber].dataset.level}`);
  });
}
document.querySelector("#dose").addEventListener("input", showDose);
addEventListener("pageshow", showDose); // a reload restores the controls' positions
