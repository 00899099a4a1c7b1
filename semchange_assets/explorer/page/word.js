// Word: senses, frequency, company and rank. Ranking: all words, to browse.
const RELATIONS = { modifier: "modifiers", compound: "compounds", of: "with of" }, LINES_OF_A_SENSE = 3;

views.word = async ({ word }) => {
  const input = element("input", "", { type: "search", name: "word", value: word ?? "", className: "query", ariaLabel: "A word", placeholder: "a word in its dictionary form, or train/NOUN", autocapitalize: "off", autofocus: !word });
  const box = form([input, element("button", "Look up", { className: "action" })], (typed) => go("word", { word: typed.word.trim() }));
  const links = (words) => words.flatMap((each) => [link(each, "word", { word: each }), " "]);
  if (!word) return [box, faint(["Any word of the texts will do. ", ...(project.words.length ? ["Your settings name: ", ...links(project.words)] : [])])];
  const profile = await ask("word", { word }), [lemma, pos] = word.toLowerCase().split("/");
  if (!profile.uses) return [box, element("p", [`The lemma “${lemma}” is not in the texts. `, ...(profile.lemmas.length ? ["It is a form of ", ...links(profile.lemmas.slice(0, 3))] : [])])];
  const rates = chart(profile.chart, `${count(profile.uses)} uses, in all word classes. Click a point to read them.`, ({ bin }) => go("search", { q: profile.q, bin }));
  const company = bins.filter((bin) => profile.company.some((each) => each.bin === bin)).map((bin) => [
    element("th", bin, { scope: "row" }),
    ...Object.keys(RELATIONS).map((relation) => element("td", profile.company.filter((each) => each.bin === bin && each.relation === relation).flatMap((each) => [link(each.shown, "search", { q: each.q, bin }), " "]), { className: "words" })),
  ]);
  return [
    box,
    later("Reading a sample of its uses. The first time, that takes some seconds…", () => sensesOf(word)),
    element("div", [element("div", [element("h3", "Frequency"), rates]), element("div", [element("h3", "Typical company"), table(["", ...Object.values(RELATIONS)], company)])], { className: "beside" }),
    later("", () => rankOf(lemma, pos?.toUpperCase())),
  ];
};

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

async function rankOf(word, pos) {
  const { ranked, words } = await ask("ranking", { word, pos });
  const said = words.map((each) => element("p", `As ${each.pos} it is ${count(each.rank)} of ${count(ranked)} by change. ${each.sentence}`));
  return ranked ? [element("h3", "Rank"), ...(said.length ? said : [faint("It is not ranked: it is too rare, a name, or a change of spelling.")])] : [];
}

views.ranking = async (state) => {
  const found = await ask("ranking", state), change = (changes) => amend("ranking", changes);
  const title = element("h1", "Which words changed");
  if (!found.ranked) return [title, element("p", "No word is ranked. Add a line [discovery] to semchange.toml, and use “semchange run”.")];
  const limits = Object.entries({ verdict: "Verdict", pos: "Class", change_bin: "Changes at" }).map(([name, label]) =>
    select(label, name, [["", "any"], ...found.choices[name]], state[name], (value) => change({ [name]: value })));
  const letters = element("input", "", { type: "search", name: "letters", value: state.letters ?? "", placeholder: "part of a word", ariaLabel: "Part of a word" });
  const rows = found.words.map((each) => [
    count(each.rank), link(each.word, "word", { word: `${each.word}/${each.pos}` }), each.pos,
    element("span", each.verdict.replaceAll("_", " "), { className: `verdict ${each.verdict}` }),
    element("th", each.change_bin ?? "", { scope: "row" }), each.before, each.after,
  ]);
  return [
    title, faint(found.remark),
    form([letters, ...limits, element("b", `${count(found.total)} words`)], (typed) => change({ letters: typed.letters })),
    table(["rank", "word", "class", "verdict", "at", "used like, before", "used like, after"], rows),
    pages("ranking", state, found),
  ];
};
