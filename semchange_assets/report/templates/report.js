// The corpus's text reaches the page only through textContent.
const MOST_LINES = 200, NARROW = 600;
const find = (selector, root = document) => root.querySelector(selector);
const charts = JSON.parse(find("#charts").textContent);
const sections = JSON.parse(find("#evidence").textContent);
// A section's own script may add to these. The first hear of a click on a button or on a chart's mark.
const onChoice = [], onResize = [];
// A word may be "constructor".
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text, ...properties });
}

function button(text, data) {
  const made = element("button", text, { type: "button" });
  Object.assign(made.dataset, data);
  return made;
}

function showLines({ sources }, title, lines, remark) {
  const dialog = find("#lines"), step = Math.max(1, lines.length / MOST_LINES), items = [];
  const dated = lines.toSorted((one, other) => sources[one.line[0]][0] - sources[other.line[0]][0]);
  for (let at = 0; at < Math.min(dated.length, MOST_LINES); at++) {
    const { line: [source, left, match, right], collocate } = dated[Math.floor(at * step)];
    const [year, author, text] = sources[source], item = element("li");
    item.append(...(match ? [left, element("mark", match), right] : [element("i", "This text may not be quoted.")]));
    const about = [year, author ?? "anonymous", text, ...(collocate ? [`collocate: ${collocate}`] : [])];
    item.append(element("div", about.join(" · "), { className: "faint" }));
    items.push(item);
  }
  find("h3", dialog).textContent = title;
  find("p", dialog).textContent = `${items.length} line(s), spread over time${remark}.`;
  find("ol", dialog).replaceChildren(...items);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function showKeyed(section, key, title = key) {
  showLines(section, title, (own(section.lines, key) ?? []).map((line) => ({ line })), "");
}

function choose(place, choice) {
  const section = sections[place.closest("[data-section]")?.dataset.section];
  if (!section) return;
  if (choice.key && own(section.lines, choice.key)) showKeyed(section, choice.key);
  for (const hear of onChoice) hear(section, choice);
}

async function draw(place, spec) {
  const fitted = structuredClone(spec), width = place.clientWidth;
  if (!fitted.facet) {
    // A chart with a step for each row finds its own height.
    Object.assign(fitted, { width, autosize: { type: "fit-x", contains: "padding" } });
    for (const layer of [fitted, ...(fitted.layer ?? [])]) {
      if (layer !== fitted) delete layer.width;
      const axis = layer.encoding?.y?.axis;
      if (axis?.labelLimit && width < NARROW) axis.labelLimit = 0.4 * width;
    }
  }
  place.drawn?.finalize();
  place.drawn = await vegaEmbed(place, fitted, { actions: false, renderer: "svg" });
  place.drawn.view.addEventListener("click", (_, item) => item?.datum && choose(place, item.datum));
}

async function drawAll() {
  for (const place of document.querySelectorAll("[data-chart]")) {
    await draw(place, charts[place.dataset.chart]);
    await new Promise((resume) => setTimeout(resume)); // the page answers clicks meanwhile
  }
  document.body.dataset.drawn = "all";
}

document.addEventListener("click", ({ target }) => target.matches("button") && choose(target, target.dataset));

let drawnAt = innerWidth, waiting;
addEventListener("resize", () => {
  clearTimeout(waiting);
  if (innerWidth !== drawnAt) waiting = setTimeout(() => {
    drawnAt = innerWidth;
    for (const redraw of [drawAll, ...onResize]) redraw();
  }, 200);
});
