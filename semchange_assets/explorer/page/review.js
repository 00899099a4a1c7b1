// Review: coding and correcting a study's hits by keyboard. Each mark is saved before it shows.
const SHOWN = [["sample", "the random sample"], ["doubtful", "the doubtful hits"], ["all", "all hits"]];
const HEADINGS = { corrected_collocate: "collocate", exclude: "excluded" };

views.review = async (state) => {
  const names = project.studies.filter(({ section }) => section === "constructions").map(({ name }) => name);
  if (!names.length) return [element("p", "There is no study to review. Search for a phrase, and make it a study.")];
  state = { study: names[0], ...state };
  const change = (changes) => go("review", { ...state, page: "", ...changes });
  const chooser = select("Study", "study", names, state.study, (study) => go("review", { study }));
  let found;
  try {
    found = await ask("review", state);
  } catch (error) {
    return [form([chooser]), complaint(error)];
  }
  const codes = Object.keys(found.codes), code = codes.includes(state.code) ? state.code : codes.find((each) => found.codes[each].length) ?? codes[0];
  const allowed = found.codes[code], list = element("ol", "", { className: "lines review" }), said = element("div"), tally = element("span", "", { className: "faint", role: "status" });
  const failures = element("div"); // they stay, or quick keys would wipe them unread
  let at = 0, saving = Promise.resolve();

  const describe = () => (tally.textContent = `${count(found.marked)} of ${count(found.total)} marked`);
  const item = (hit, number) => {
    const made = lineItem(hit.words, [hit.year, hit.author ?? "anonymous", hit.title]);
    const rule = [hit.collocate && `collocate: ${hit.collocate}`, hit.status !== "kept" && "set aside", hit.reason].filter(Boolean).join("; ");
    const marks = Object.entries(hit.marks).map(([name, value]) => element("span", name === "exclude" ? "excluded" : `${own(HEADINGS, name) ?? name}: ${value}`, { className: "chip" }));
    made.append(element("div", [element("span", rule, { className: "faint" }), ...marks], { className: "marks" }));
    return Object.assign(made, { tabIndex: -1, className: hit.marks.exclude ? "excluded" : "", onclick: () => moveTo(number) });
  };

  function moveTo(number) {
    const page = +(state.page ?? 1) + (number < 0 ? -1 : 1);
    if (number < 0 || number >= found.hits.length) {
      if (page >= 1 && (page - 1) * found.pageSize < found.total) saving.then(() => failures.firstChild || go("review", { ...state, page: String(page) }));
      return;
    }
    [...list.children].forEach((each, place) => (each.ariaCurrent = place === number ? "true" : null));
    list.children[(at = number)].focus({ preventScroll: true });
    list.children[at].scrollIntoView({ block: "nearest" });
  }

  // In turn, so that quick keys reach the file in their order.
  function save(column, value, number = at) {
    const hit = found.hits[number], isMarked = () => Object.keys(hit.marks).length > 0;
    saving = saving.then(async () => {
      const wasMarked = isMarked();
      hit.marks = await ask("mark", { study: state.study, id: hit.id, column, value }, "POST");
      found.marked += isMarked() - wasMarked;
      const made = Object.assign(item(hit, number), { ariaCurrent: number === at ? "true" : null });
      const hadFocus = list.children[number] === document.activeElement;
      list.children[number].replaceWith(made);
      if (hadFocus) made.focus({ preventScroll: true });
      describe();
    }).catch((error) => {
      const read = element("button", "Dismiss", { onclick: () => read.parentNode.remove() });
      failures.append(complaint({ message: ` Not saved, for hit ${number + 1} of this page. ${error.message}` }, read));
    });
  }

  function type(column, label) {
    const number = at, input = element("input", "", { name: "value", value: own(found.hits[at].marks, column) ?? "", autocapitalize: "off" });
    const close = () => (said.replaceChildren(), moveTo(number));
    input.addEventListener("keydown", ({ key }) => key === "Escape" && close());
    said.replaceChildren(form([element("label", [`${label} `, input]), element("button", "Save", { className: "action" })], ({ value }) => (close(), save(column, value, number))));
    input.focus();
    input.select();
  }

  const keys = [
    ...allowed.slice(0, 9).map((value, number) => [String(number + 1), value, () => (save(code, value), moveTo(at + 1))]),
    ["t", `type ${code}`, () => type(code, code)],
    ["0", `clear ${code}`, () => save(code, "")],
    ["c", "collocate", () => type("corrected_collocate", "The right collocate, in its dictionary form")],
    ["x", "exclude", () => save("exclude", found.hits[at].marks.exclude ? "" : "x")],
    ["n", "note", () => type("note", "Note")],
    ["j", "next", () => moveTo(at + 1), "ArrowDown"],
    ["k", "back", () => moveTo(at - 1), "ArrowUp"],
  ];
  document.onkeydown = (event) => {
    const isTyping = event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;
    const key = keys.find(([letter, , , arrow]) => event.key === letter || event.key === arrow);
    if (!key || isTyping || !list.isConnected || !found.hits.length || find("#view").ariaBusy === "true") return;
    event.preventDefault();
    key[2]();
  };
  list.append(...found.hits.map(item));
  describe();
  if (found.hits.length) Object.assign(list.firstChild, { ariaCurrent: "true", autofocus: true });
  const legend = keys.map(([letter, label, onclick]) => element("button", [element("kbd", letter), ` ${label}`], { onclick, disabled: !found.hits.length }));
  return [
    form([chooser, select("Show", "show", SHOWN, state.show, (show) => change({ show })), ...(codes.length > 1 ? [select("Code", "code", codes, code, (chosen) => go("review", { ...state, code: chosen }))] : []), tally]),
    faint(`Marks are saved at once in ${state.study}.review.explorer.csv, and “semchange run” applies them. Shares count only the sample, coded in this order.${allowed.length ? "" : " To code by number keys, give the study “codes” in semchange.toml."}`),
    element("div", [element("div", legend, { className: "bar" }), said, failures], { className: "keys" }),
    list,
    pages("review", state, found),
  ];
};
