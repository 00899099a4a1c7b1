// The ranking in the explorer: a word's rank, and all words to browse.
belowAWord.push((word) => later("", () => rankOf(...word.toLowerCase().split("/"))));

async function rankOf(word, pos) {
  const { ranked, words } = await ask("ranking", { word, pos: pos?.toUpperCase() });
  const said = words.map((each) => element("p", `As ${each.pos} it is ${count(each.rank)} of ${count(ranked)} by change. ${each.sentence}`));
  return ranked ? [element("h3", "Rank"), ...(said.length ? said : [faint("It is not ranked: it is too rare, a name, or a change of spelling.")])] : [];
}

views.ranking = async (state) => {
  const found = await ask("ranking", state), change = (changes) => amend("ranking", changes);
  const title = element("h1", "Which words changed");
  if (!found.ranked) return [title, element("p", "No word is ranked. Add a line [discovery] to semchange.toml, and use “semchange run”.")];
  const limits = Object.entries({ verdict: "Verdict", kind: "Looks like", pos: "Class", change_bin: "Changes at" }).map(([name, label]) =>
    select(label, name, [["", "any"], ...found.choices[name]], state[name], (value) => change({ [name]: value })));
  const letters = element("input", "", { type: "search", name: "letters", value: state.letters ?? "", placeholder: "part of a word", ariaLabel: "Part of a word" });
  const rows = found.words.map((each) => [
    count(each.rank), link(each.word, "word", { word: `${each.word}/${each.pos}` }), each.pos,
    element("span", each.label, { className: `verdict ${each.verdict}` }),
    each.kind, element("th", each.change_bin ?? "", { scope: "row" }), each.before, each.after,
  ]);
  return [
    title, faint(found.remark),
    form([letters, ...limits, element("b", `${count(found.total)} words`)], (typed) => change({ letters: typed.letters })),
    table(["rank", "word", "class", "verdict", "looks like", "at", "used like, before", "used like, after"], rows),
    pages("ranking", state, found),
  ];
};
