const MOST_SUGGESTIONS = 8, senses = sections.senses.data, wordInput = find("#search input");

function timelineRows({ units, events }) {
  const labels = new Map(units.map((unit) => [unit.id, unit.label]));
  return [
    ...units.flatMap(({ id, label, spans }) => [
      { mark: "unit", id, label, start: spans[0][0], end: spans.at(-1)[1], lists: sum(spans.map((span) => span[2])) },
      ...spans.map(([start, end, lists]) => ({ mark: "cluster", id, label, start, end, lists })),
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
  const cover = entry.uses ? ` of its ${count(entry.uses)} uses (${(100 * entry.covered / entry.uses).toFixed(1)}%)` : " uses";
  const shown = entry.units.length < entry.all ? `; the ${entry.units.length} main ones are drawn` : "";
  find("h3", panel).textContent = word;
  find("#coverage").textContent = `Its senses cover ${count(entry.covered)}${cover}, in ${entry.all} unit(s)${shown}.`
    + (entry.events.some((event) => event.confirmed) ? "" : " No change of sense is confirmed.");
  find("#events").replaceChildren(...entry.events.map((event) => {
    const item = element("li", `${event.text} `);
    item.append(button("See the sentences", { event: event.id }));
    return item;
  }));
  draw(find(".chart", panel), { ...senses.timeline, datasets: { rows: timelineRows(entry) } });
}

onChoice.push((section, { word, event, id, label, mark, start, end, lists }) => {
  if (section !== sections.senses) return;
  const key = id ?? event, what = event || mark === "event" ? "the lists that were counted" : label;
  if (key) showLines(section, `${key.slice(0, key.lastIndexOf(":"))}: ${what}`, [key], end && `${start}-${end - 1}`, lists);
  if (word) {
    showWord((wordInput.value = word));
    find("#senses").scrollIntoView();
  }
});
wordInput.addEventListener("input", () => showWord(wordInput.value));
find("#search").addEventListener("submit", (event) => event.preventDefault());
showWord((wordInput.value = senses.first ?? Object.keys(senses.words)[0] ?? ""));
