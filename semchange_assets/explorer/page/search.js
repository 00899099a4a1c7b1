// Search: a rate over time, printed forms, collocates and a concordance.
const LIMITS = { bin: "period", genre: "genre", form: "printed as", collocate: "with", author: "author" };
const SORTS = ["year", "author", ["left", "words to the left"], ["right", "words to the right"], ["random", "chance"]];
const EXAMPLES = [
  ["in order to", "a phrase, however it is spelt"],
  ['[lemma="power" & pos="NOUN"]', "a word in all its forms"],
  ['"greatly" @[pos="VERB|ADJ"]', "a query, in which @ marks the collocate"],
];

views.search = async (state) => {
  const input = element("input", "", { type: "search", name: "q", value: state.q ?? "", className: "query", ariaLabel: "A word, phrase or query", placeholder: "a word, phrase or query", autocapitalize: "off", spellcheck: false, autofocus: !state.q });
  const box = form([input, element("button", "Search", { className: "action" })], ({ q }) => {
    const { genres, sort } = addressed().state;
    go("search", { q: q.trim(), genres, sort });
  });
  if (!state.q) {
    return [box, faint(`${count(project.texts)} texts, from ${bins[0].slice(0, 4)} to ${bins.at(-1).slice(5)}. For example:`), table([], EXAMPLES.map(([q, meaning]) => [link(element("code", q), "search", { q }), meaning]))];
  }
  let found;
  try {
    found = await ask("search", state);
  } catch (error) {
    return [box, complaint(error, ...(error.place?.[1] ? [faultAt(state.q, error.place)] : []))];
  }
  const changed = (changes) => ({ ...state, page: "", ...changes });
  const rates = chart(found.chart, "Click a point to read its lines. One author can make a peak: a study tests a change.", ({ bin, genre }) => go("search", changed({ bin, genre: genre ?? state.genre })));
  const split = element("input", "", { type: "checkbox", name: "genres", checked: !!state.genres, onchange: () => amend("search", { genres: split.checked ? "1" : "" }) });
  if (project.genres > 1) rates.append(element("label", [split, " by genre (the six largest)"], { className: "faint" }));
  return [
    box,
    ...found.remarks.map(faint),
    element("div", [rates, later("Counting the collocates…", () => companyOf(state, found, changed))], { className: "beside" }),
    controls(state, found, changed),
    concordance(state, found),
    pages("search", state, found),
  ];
};

function faultAt(query, [start, end]) {
  const characters = [...query], part = (...span) => characters.slice(...span).join("");
  return element("pre", [part(0, start), element("mark", part(start, end) || " … "), part(end)]);
}

async function companyOf(state, { hasMark }, changed) {
  const { forms, moreForms, collocates } = await ask("company", state);
  const counted = (word, hits, changes) => [link([word, " ", element("small", count(hits))], "search", changed(changes)), " "];
  const words = (tag, links) => element(tag, links.flat(), { className: "words" });
  const rows = collocates.map(([bin, lemmas, hits]) => [
    element("th", link(bin, "search", changed({ bin })), { scope: "row" }),
    words("td", lemmas.map((collocate, at) => counted(collocate, hits[at], { bin, collocate }))),
  ]);
  return [
    element("h3", hasMark ? "The commonest collocates" : "Typical words within four of it"),
    rows.length ? table([], rows) : faint("None occurs often enough."),
    element("h3", "Printed as"),
    words("div", [...forms.map(([form, hits]) => counted(form, hits, { form })), moreForms ? `and ${count(moreForms)} more` : ""]),
  ];
}

function controls(state, found, changed) {
  const change = (changes) => amend("search", changes), said = element("div", "", { className: "of-hits" });
  const chips = Object.keys(LIMITS).filter((name) => state[name]).map((name) => link(`${LIMITS[name]} ${state[name]} ✕`, "search", changed({ [name]: "" }), { className: "chip", title: "Remove this limit" }));
  const wide = element("input", "", { type: "checkbox", name: "wide", checked: !!state.wide, onchange: () => change({ wide: wide.checked ? "1" : "", page: addressed().state.page }) });
  const download = element("button", "Download CSV", { type: "button", className: "of-hits" }), study = element("button", "Make this a study", { type: "button", className: "of-hits" });
  download.onclick = () => request("download", state).then(
    async (answer) => element("a", "", { href: URL.createObjectURL(await answer.blob()), download: "concordance.csv" }).click(),
    (error) => said.replaceChildren(complaint(error)),
  );
  study.onclick = () => said.replaceChildren(newStudy(state.q, found.hasMark));
  const bar = form([
    element("b", `${count(found.total)} hit${found.total === 1 ? "" : "s"}`, { id: "total" }),
    ...chips,
    select("Sort by", "sort", SORTS, state.sort, (sort) => change({ sort })),
    element("input", "", { type: "search", name: "author", value: state.author ?? "", placeholder: "author", ariaLabel: "Only authors with this in their names" }),
    element("label", [wide, " more context"]),
    download,
    study,
  ], ({ author }) => change({ author: author.trim() }));
  return element("div", [bar, said]);
}

function concordance(state, { lines, pageSize }) {
  const item = ({ words, year, author, title, genre }, number, isOpen) => {
    const made = Object.assign(lineItem(words, [year, author ?? "anonymous", title, genre]), { tabIndex: 0, className: isOpen || state.wide ? "open" : "" });
    const toggle = async () => {
      if (!getSelection().isCollapsed) return; // the reader is copying
      const line = isOpen ? lines[number] : (await ask("passage", { ...state, line: ((state.page ?? 1) - 1) * pageSize + number }))[0];
      const other = item(line, number, !isOpen);
      made.replaceWith(other);
      other.focus({ preventScroll: true });
    };
    made.addEventListener("keydown", ({ key }) => key === "Enter" && toggle());
    return Object.assign(made, { onclick: toggle });
  };
  return element("ol", lines.map((line, number) => item(line, number, false)), { className: "lines concordance", ariaLabel: "The concordance. A line opens to its paragraph." });
}
