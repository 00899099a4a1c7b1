// A word's senses in the explorer, and naming them.
const LINES_OF_A_SENSE = 3;

aboveAWord.push((word) => later("Reading a sample of its uses. The first time, that takes some seconds…", () => sensesOf(word)));

async function sensesOf(word) {
  const mine = visit, { section, senses, warnings } = await ask("senses", { word });
  if (mine !== visit) return []; // its sentences would replace those of the word that is now shown
  const drawn = drawnSection(section), said = element("div");
  const items = senses.map((sense) => {
    const key = `${sense.word}, sense ${sense.sense}`, lines = own(section.evidence.lines, key) ?? [], totals = section.evidence.totals[key];
    const fullest = Object.keys(totals).toSorted((one, other) => totals[other] - totals[one])[0];
    const typical = lines.filter(([source]) => binOf(section.evidence.sources[source][0]) === fullest).slice(0, LINES_OF_A_SENSE);
    const tick = element("input", "", { type: "checkbox", sense });
    return element("div", [
      element("label", [tick, element("b", ` ${sense.word} ${sense.label}`)]), ` ${count(sense.uses)} sampled uses. `, button("More sentences", { key }),
      element("ol", typical.map((line) => storedLine(section.evidence, line)), { className: "lines" }),
    ], { className: "sense" });
  });
  const name = element("input", "", { name: "name", required: true, placeholder: "a name", ariaLabel: "A name for the ticked senses" });
  const naming = form([name, element("button", "Name the ticked senses", { className: "action" }), element("span", "Senses of one name are merged.", { className: "faint" })], async () => {
    const ticked = items.map((item) => find("input", item)).filter(({ checked }) => checked).map(({ sense }) => sense);
    try {
      if (new Set(ticked.map((each) => each.word)).size > 1) throw new Error("Tick the senses of one word class at a time.");
      said.replaceChildren(faint("Naming…"));
      await ask("name", { word: ticked[0]?.word ?? word, labels: JSON.stringify(ticked.map(({ label }) => label)), name: name.value }, "POST");
      show();
    } catch (error) {
      said.replaceChildren(complaint(error));
    }
  });
  if (senses.length) find("article", drawn).append(...items, naming, said);
  return [...warnings.map((message) => complaint({ message })), drawn];
}
