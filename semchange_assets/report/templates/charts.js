// Drawing charts, for the report and the explorer: their sliders, their keys and their files.
const NARROW = 600, AXIS_ROOM = 60, PANEL = 260;

function fitted(spec, width) {
  const made = structuredClone(spec);
  if (made.facet?.row) made.spec.layer.forEach((layer) => (layer.width = width - AXIS_ROOM));
  else if (made.columns) made.columns = Math.max(1, Math.floor(width / PANEL));
  else if (!made.facet) {
    // A chart with a step for each row finds its own height.
    Object.assign(made, { width, autosize: { type: "fit-x", contains: "padding" } });
    for (const layer of [made, ...(made.layer ?? [])]) {
      if (layer !== made) delete layer.width;
      const axis = layer.encoding?.y?.axis;
      if (axis?.labelLimit && width < NARROW) axis.labelLimit = 0.4 * width;
    }
  }
  return made;
}

async function draw(place, spec) {
  const made = fitted(spec, place.clientWidth), periods = spec.usermeta?.periods;
  if (periods) made.params.find(({ name }) => name === "period").value = place.period ??= periods.length;
  place.spec = spec;
  place.drawn?.finalize();
  const { view } = (place.drawn = await vegaEmbed(place, made, { actions: false, renderer: "svg" }));
  view.addEventListener("click", (_, item) => item?.cursor === "pointer" && choose(place, item.datum));
  if (periods) place.append(slider(place, periods, view));
  letKeysReach(place);
}

function slider(place, periods, view) {
  const input = element("input", "", { type: "range", min: 1, max: periods.length, value: place.period }), shown = element("output");
  const name = () => (shown.value = input.ariaValueText = periods[place.period - 1]);
  input.addEventListener("input", async () => {
    place.period = +input.value;
    name();
    await view.signal("period", place.period).runAsync();
    letKeysReach(place);
  });
  name();
  return element("label", ["Period ", input, " ", shown], { className: "slider" });
}

const marksOf = (place) => [...place.querySelectorAll(".role-mark > path")].filter((mark) => mark.__data__?.cursor === "pointer");

// A chart is one stop for Tab. The arrows go from mark to mark, and Enter opens one.
function letKeysReach(place) {
  marksOf(place).forEach((mark, at) => {
    mark.setAttribute("tabindex", at ? -1 : 0);
    mark.setAttribute("role", "button");
  });
}

document.addEventListener("keydown", (event) => {
  const place = event.target.closest?.(".chart"), marks = place ? marksOf(place) : [], at = marks.indexOf(event.target);
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Enter: 0, " ": 0 }[event.key];
  if (at < 0 || step === undefined) return;
  event.preventDefault();
  if (step) marks.at((at + step) % marks.length).focus();
  else choose(place, event.target.__data__.datum);
});

async function drawAll(root = document) {
  for (const place of root.querySelectorAll(".chart")) {
    const spec = place.spec ?? charts[place.dataset.chart];
    if (spec && place.clientWidth) await draw(place, spec);
    await new Promise((resume) => setTimeout(resume)); // the page answers clicks meanwhile
  }
  document.body.dataset.drawn = "all";
}

// A spreadsheet would run text that starts like a formula.
function asCsv(rows) {
  const names = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : value ?? "");
  return `\ufeff${[names, ...rows.map((row) => names.map((name) => row[name]))].map((row) => row.map(cell).join()).join("\n")}\n`;
}

// Made here, since the page may have been sent without its folder.
document.addEventListener("click", async ({ target }) => {
  const ending = target.dataset?.save, place = ending && find(".chart", target.closest("figure"));
  if (!place?.drawn) return;
  const href = ending === "csv" ? URL.createObjectURL(new Blob([asCsv(place.spec.datasets.rows)])) : await place.drawn.view.toImageURL(ending, ending === "png" ? 3 : 1);
  element("a", "", { href, download: `${place.dataset.chart ?? "figure"}.${ending}` }).click();
});

let drawnAt = innerWidth, waiting;
addEventListener("resize", () => {
  clearTimeout(waiting);
  if (innerWidth !== drawnAt) waiting = setTimeout(() => {
    drawnAt = innerWidth;
    drawAll();
  }, 200);
});
