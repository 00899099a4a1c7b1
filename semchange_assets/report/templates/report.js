// The corpus's text reaches the page only through textContent.
const MOST_LINES = 200, MOST_SUGGESTIONS = 8, NARROW = 600;
const find = (selector, root = document) => root.querySelector(selector);
const charts = JSON.parse(find("#charts").textContent);
const { studies, senses, keyed, sources } = JSON.parse(find("#evidence").textContent);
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

function showLines(title, lines, remark) {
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

function showCollocates(name, collocates) {
  const study = studies[name], wanted = collocates.length ? collocates : Object.keys(study.lines);
  const lines = wanted.flatMap((collocate) => (own(study.lines, collocate) ?? []).map((line) => ({ line, collocate })));
  const total = wanted.reduce((sum, collocate) => sum + (own(study.totals, collocate) ?? 0), 0);
  const named = collocates.slice(0, 6).join(", ") + (collocates.length > 6 ? ", …" : "");
  showLines(`${name}: ${named || "all collocates"}`, lines, `, of ${total.toLocaleString("en")} hits`);
}

function showSense(key, title) {
  showLines(title, (own(senses.lines, key) ?? []).map((line) => ({ line })), "");
}

function showKeyed(key) {
  showLines(key, (own(keyed, key) ?? []).map((line) => ({ line })), "");
}

async function draw(place, spec, onClick) {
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
  place.drawn.view.addEventListener("click", (_, item) => item?.datum && onClick(item.datum));
}

async function drawAll() {
  for (const place of document.querySelectorAll("[data-chart]")) {
    const name = place.closest("[data-study]")?.dataset.study;
    await draw(place, charts[place.dataset.chart], ({ collocate, cluster, key }) => {
      if (key) showKeyed(key);
      if (collocate || cluster) showCollocates(name, collocate ? [collocate] : studies[name].clusters[cluster]);
    });
    await new Promise((resume) => setTimeout(resume)); // the page answers clicks meanwhile
  }
  document.body.dataset.drawn = "all";
}

function timelineRows({ units, events }) {
  const labels = new Map(units.map((unit) => [unit.id, unit.label]));
  return [
    ...units.flatMap(({ id, label, spans }) => [
      { mark: "unit", id, label, start: spans[0][0], end: spans.at(-1)[1] },
      ...spans.map(([start, end]) => ({ mark: "cluster", id, label, start, end })),
    ]),
    ...events.map((event) => ({ ...event, mark: "event", label: labels.get(event.unit), start: event.year })),
  ];
}

function showWord(typed) {
  const word = typed.trim().toLowerCase().replace(/\s+/g, " "), entry = own(senses.words, word), panel = find("#word");
  const like = Object.keys(senses.words).filter((other) => other !== word && other.startsWith(word));
  find("#suggestions").replaceChildren(...like.slice(0, word ? MOST_SUGGESTIONS : 0).map((other) => button(other, { word: other })));
  panel.hidden = !entry;
  find("#no-word").textContent = entry || !word ? "" : senses.others.includes(word)
    ? `“${word}” has senses, but the report has no room for so rare a word. The command “semchange word ${word}” shows them.`
    : `The report has no senses for “${word}”. The command “semchange word ${word}” shows its uses, and any senses.`;
  if (!entry) return;
  const count = (number) => number.toLocaleString("en");
  const cover = entry.uses ? ` of its ${count(entry.uses)} uses (${(100 * entry.covered / entry.uses).toFixed(1)}%)` : " uses";
  const shown = entry.units.length < entry.all ? `; the ${entry.units.length} main ones are drawn` : "";
  find("h3", panel).textContent = word;
  find("#coverage").textContent = `Its senses cover ${count(entry.covered)}${cover}, in ${entry.all} unit(s)${shown}.`
    + (entry.events.length ? "" : " No change of sense is confirmed.");
  find("#events").replaceChildren(...entry.events.map((event) => {
    const item = element("li", `${event.text} `);
    item.append(button("See the sentences", { event: event.id }));
    return item;
  }));
  const file = own(senses.files, word);
  find(".files", panel).replaceChildren(...(file ? ["svg", "pdf", "csv"] : []).flatMap((ending) => [
    element("a", ending.toUpperCase(), { href: `figures/${file}.${ending}`, download: "" }), " ",
  ]));
  draw(find(".chart", panel), { ...senses.timeline, datasets: { rows: timelineRows(entry) } },
    ({ id, label, text }) => id && showSense(id, `${word}: ${text ?? label}`));
}

document.addEventListener("click", ({ target }) => {
  const { collocates, word, event, key } = target.dataset;
  if (key) showKeyed(key);
  if (collocates) showCollocates(target.closest("[data-study]").dataset.study, JSON.parse(collocates));
  if (event) {
    const lemma = event.slice(0, event.lastIndexOf(":"));
    showSense(event, `${lemma}: ${senses.words[lemma].events.find((each) => each.id === event).text}`);
  }
  if (word) {
    showWord((find("#search input").value = word));
    find("#senses").scrollIntoView();
  }
});

if (senses) {
  const input = find("#search input");
  input.addEventListener("input", () => showWord(input.value));
  find("#search").addEventListener("submit", (event) => event.preventDefault());
  showWord((input.value = Object.keys(senses.files)[0] ?? Object.keys(senses.words)[0] ?? ""));
}
let drawnAt = innerWidth, waiting;
addEventListener("resize", () => {
  clearTimeout(waiting);
  if (innerWidth !== drawnAt) waiting = setTimeout(() => {
    drawnAt = innerWidth;
    drawAll();
    if (senses) showWord(find("#search input").value);
  }, 200);
});
drawAll();
