// Concordance lines, for the report and the explorer. The corpus's text reaches the page only as text nodes.
const MOST_LINES = 200, NAMED_KEYS = 5;
const find = (selector, root = document) => root.querySelector(selector);
const count = (number) => number.toLocaleString("en");
let bins = [], charts = {}, sections = {};
// A section's own script may add to this. Each hears of a click on a button or on a chart's mark.
const onChoice = [];
// A word may be "constructor".
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

function element(tag, content = "", properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat().filter((part) => part !== ""));
  return made;
}

function button(text, data) {
  const made = element("button", text, { type: "button" });
  Object.assign(made.dataset, data);
  return made;
}

// Of the form's occurrences as a whole word, the one nearest to the match.
function withCollocate(text, form, isLast) {
  const pattern = new RegExp(`(?<!\\p{L})${form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?!\\p{L})`, "giu");
  const found = [...text.matchAll(pattern)].at(isLast ? -1 : 0);
  if (!found) return [text];
  const end = found.index + found[0].length;
  return [text.slice(0, found.index), element("b", found[0], { className: "collocate" }), text.slice(end)];
}

// `side` is -1, 0 or 1: the collocate stands left of the match, in it, or right of it.
function lineItem([left, match, right, form, side], about) {
  const part = (text, place) => (form && side === place ? withCollocate(text, form, place < 0) : text);
  const words = match
    ? [element("span", element("span", part(left, -1)), { className: "left" }), element("mark", part(match, 0)), element("span", part(right, 1), { className: "right" })]
    : [element("i", "This text may not be quoted.")];
  const source = about.filter(Boolean).join(" · ");
  return element("li", [...words, element("div", source, { className: "faint about", title: source })]);
}

const binOf = (year) => bins.find((bin) => +bin.slice(0, 4) <= year && year <= +bin.slice(5));

function storedLine({ sources }, [source, ...words]) {
  const [year, author, title] = sources[source];
  return lineItem(words, [year, `period ${binOf(year)}`, author ?? "anonymous", title]);
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

// A key's stored lines, each with the number of hits that it stands for, and all its hits.
function weighedLines(section, key, isWithin) {
  const yearOf = (line) => section.sources[line[0]][0];
  const lines = (own(section.lines, key) ?? []).filter((line) => isWithin(yearOf(line)));
  const totals = Object.entries(own(section.totals, key) ?? {}).filter(([bin]) => isWithin(+bin.slice(0, 4)));
  const hits = Object.fromEntries(totals), stored = {}, binsOfLines = lines.map((line) => binOf(yearOf(line)));
  for (const bin of binsOfLines) stored[bin] = (stored[bin] ?? 0) + 1;
  const weighed = lines.map((line, at) => ({ line, year: yearOf(line), weight: hits[binsOfLines[at]] / stored[binsOfLines[at]] || 1 }));
  return { lines: weighed, total: sum(Object.values(hits)) };
}

// Rare words and thin periods have more than their share of the stored lines. A systematic sample by weight undoes that.
function inProportion(lines) {
  const weights = lines.map(({ weight }) => weight), step = Math.max(sum(weights) / MOST_LINES, ...weights);
  let reached = step / 2;
  return lines.filter(({ weight }) => Math.floor(reached / step) < Math.floor((reached += weight) / step));
}

// `years` is a period such as 1800-1849. `total` is for keys whose hits are not counted by bin.
function showLines(section, title, keys, years, total) {
  const dialog = find("#lines"), isWithin = (year) => !years || (+years.slice(0, 4) <= year && year <= +years.slice(5));
  const parts = keys.map((key) => weighedLines(section, key, isWithin));
  const shown = inProportion(parts.flatMap(({ lines }) => lines)).sort((one, other) => one.year - other.year);
  total ??= sum(parts.map((part) => part.total));
  find("h3", dialog).textContent = title;
  find("p", dialog).textContent = `${count(shown.length)}${total ? ` of ${count(total)}` : ""} line(s), ${years ? `in ${years}` : "from all periods"}.`;
  find("ol", dialog).replaceChildren(...shown.map(({ line }) => storedLine(section, line)));
  dialog.showModal();
  dialog.scrollTop = 0;
}

function choose(place, choice) {
  if (place.onMark) return place.onMark(choice);
  const section = sections[place.closest("[data-section]")?.dataset.section];
  const keys = choice.keys ? JSON.parse(choice.keys) : choice.group ? own(section.groups, choice.group) : choice.key && [choice.key];
  if (section && keys) {
    const title = choice.group === "all" ? "All hits" : keys.slice(0, NAMED_KEYS).join(", ") + (keys.length > NAMED_KEYS ? ", …" : "");
    showLines(section, title, keys, choice.bin);
  }
  for (const hear of onChoice) hear(section, choice);
}

document.addEventListener("click", ({ target }) => target.matches("button[data-key], button[data-keys], button[data-group], button[data-word], button[data-event]") && choose(target, target.dataset));
