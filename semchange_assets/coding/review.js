// Review: coding and correcting a study's hits by keyboard. Each mark is saved before it shows.
const SHOWN = [["sample", "the random sample"], ["doubtful", "the doubtful hits"], ["all", "all hits"]];
const HEADINGS = { corrected_collocate: "collocate", exclude: "excluded" };
const LONGEST_CHIP = 300;

// Keys take effect in turn, each on the hit that those before it have led to, however slow a save or a page.
let turns = Promise.resolve(), turnsWaiting = 0;
const failures = element("div", "", { style: "max-height: 9rem; overflow: auto" }); // they stay, or quick keys would wipe them unread

function fail(message) {
  const read = element("button", "Dismiss", { style: "float: right; text-decoration: underline", onclick: () => read.parentNode.remove() });
  failures.append(complaint({ message }, read));
  failures.scrollTop = failures.scrollHeight;
}

function inTurn(work) {
  turnsWaiting++;
  turns = turns.then(work).catch((error) => fail(error.message)).finally(() => turnsWaiting--);
}

addEventListener("beforeunload", (event) => turnsWaiting && event.preventDefault());

views.review = async (state) => {
  const names = project.studies.filter(({ isCoded }) => isCoded).map(({ name }) => name);
  if (!names.length) return [element("p", "There is no study to review. Search for a phrase, and make it a study.")];
  state = { study: names[0], ...state };
  const change = (changes) => amend("review", changes);
  const chooser = select("Study", "study", names, state.study, (study) => go("review", { study }));
  const mine = visit;
  let found;
  try {
    await turns;
    found = await ask("review", state);
  } catch (error) {
    return [form([chooser]), complaint(error)];
  }
  const { code, pageSize } = found, codes = Object.keys(found.codes), allowed = found.codes[code];
  const list = element("ol", "", { className: "lines review" }), said = element("div"), pager = element("div");
  const tally = element("span", "", { className: "faint", role: "status" }), undoable = [];
  let at = found.start; // among the hits of all pages; it is `found.total` once the last is coded

  const item = (hit, number) => {
    const made = lineItem(hit.words, [hit.year, hit.author ?? "anonymous", hit.title]);
    const rule = [hit.collocate && `collocate: ${hit.collocate}`, hit.status !== "kept" && "set aside", hit.reason].filter(Boolean).join("; ");
    const shortened = (value) => (value.length > LONGEST_CHIP ? `${value.slice(0, LONGEST_CHIP)}…` : value);
    const marks = Object.entries(hit.marks).map(([name, value]) => element("span", name === "exclude" ? "excluded" : `${own(HEADINGS, name) ?? name}: ${shortened(value)}`, { className: "chip" }));
    made.append(element("div", [element("span", `${count(number + 1)}. ${rule}`, { className: "faint" }), ...marks], { className: "marks" }));
    const isCurrent = number === at, onclick = () => getSelection().isCollapsed && inTurn(() => moveTo(number));
    return Object.assign(made, { tabIndex: -1, className: hit.marks.exclude ? "excluded" : "", ariaCurrent: isCurrent ? "true" : null, autofocus: isCurrent, onclick });
  };

  function draw() {
    list.replaceChildren(...found.hits.map((hit, place) => item(hit, (found.page - 1) * pageSize + place)));
    pager.replaceChildren(pages("review", { ...state, page: found.page }, found));
    tally.textContent = `${count(found.marked)} of ${count(found.total)} marked`;
    if (at && at === found.total) list.append(element("p", "That was the last hit. “semchange run” counts your codes.", { ariaCurrent: "true", tabIndex: -1, role: "status" }));
    const current = find("[aria-current]", list);
    if (!said.firstChild) current?.focus({ preventScroll: true });
    if (current) current.style.scrollMarginTop = `calc(8rem + ${failures.offsetHeight}px)`;
    current?.scrollIntoView({ block: "nearest" });
  }

  async function turnPage() {
    const page = Math.floor(Math.min(at, found.total - 1) / pageSize) + 1;
    if (page === found.page || !found.total) return;
    found = await ask("review", { ...state, page });
    state.page = String(page);
    if (mine === visit) history.replaceState(null, "", address("review", state));
  }

  async function moveTo(number, last = found.total - 1) {
    at = Math.max(0, Math.min(number, last));
    await turnPage().finally(draw);
  }

  // `valueFor` is given the mark as it stands. Says whether it was saved.
  async function save(column, valueFor, isUndoing = false) {
    if (at >= found.total) return false;
    try {
      await turnPage();
      const hit = found.hits[at % pageSize], before = own(hit.marks, column) ?? "", isMarked = () => Object.keys(hit.marks).length > 0, wasMarked = isMarked();
      hit.marks = await ask("mark", { study: state.study, id: hit.id, column, value: valueFor(before) }, "POST");
      found.marked += isMarked() - wasMarked;
      if (!isUndoing) undoable.push({ number: at, id: hit.id, column, before });
      return true;
    } catch (error) {
      fail(`Not saved, for hit ${count(at + 1)}. ${error.message}`);
      return false;
    } finally {
      draw();
    }
  }

  async function undo() {
    const last = undoable.at(-1);
    if (!last) return;
    await moveTo(last.number);
    if (found.hits[at % pageSize]?.id !== last.id) throw new Refusal("Not undone, since a run has changed the list of hits. Mark the hit again.");
    if (await save(last.column, () => last.before, true)) undoable.pop();
  }

  // The field opens at once, or the letters that follow would be taken for keys.
  function type(column, label, draft) {
    const input = element("input", "", { name: "value", value: draft ?? "", autocapitalize: "off" });
    const close = () => (said.replaceChildren(), draw());
    let number;
    input.addEventListener("keydown", ({ key }) => key === "Escape" && close());
    const submit = ({ value }) => {
      close();
      inTurn(async () => {
        await moveTo(number, found.total);
        // A long note is not lost with its field. While other keys wait, the field would catch those to come.
        if (!(await save(column, () => value)) && column === "note" && turnsWaiting === 1 && !said.firstChild) type(column, label, value);
      });
    };
    said.replaceChildren(form([element("label", [`${label} `, input]), element("button", "Save", { className: "action" })], submit));
    input.focus();
    inTurn(() => {
      number = at;
      if (input.value || input.isDraft) return;
      input.value = own(found.hits[at - (found.page - 1) * pageSize]?.marks ?? {}, column) ?? "";
      if (input.isConnected) input.select();
    });
  }

  const queued = (work) => () => inTurn(work);
  const keys = [
    ...allowed.slice(0, 9).map((value, number) => [String(number + 1), value, queued(async () => (await save(code, () => value), moveTo(at + 1, found.total)))]),
    ["t", `type ${code}`, () => type(code, code)],
    ["0", `clear ${code}`, queued(() => save(code, () => ""))],
    ["c", "collocate", () => type("corrected_collocate", "The right collocate, in its dictionary form")],
    ["x", "exclude", queued(() => save("exclude", (before) => (before ? "" : "x")))],
    ["n", "note", () => type("note", "Note")],
    ["j", "next", queued(() => moveTo(at + 1)), "ArrowDown"],
    ["k", "back", queued(() => moveTo(at - 1)), "ArrowUp"],
    ["u", "undo", queued(undo)],
  ];
  document.onkeydown = (event) => {
    const isChord = event.ctrlKey || event.metaKey || event.altKey, pressed = isChord ? event.key === "z" && "u" : event.key;
    const key = keys.find(([letter, , , arrow]) => pressed === letter || pressed === arrow);
    if (!key || event.target.matches("input, select") || mine !== visit || !list.isConnected || !found.total) return;
    event.preventDefault();
    if (!event.repeat || key[3]) key[2](); // a key that is held down may move, but must not code a row of hits
  };
  pager.addEventListener("click", (event) => {
    if (!event.target.hash) return;
    event.preventDefault();
    const page = new URLSearchParams(event.target.hash.split("?")[1]).get("page");
    inTurn(() => moveTo((page - 1) * pageSize));
  });
  draw();
  const legend = keys.map(([letter, label, onclick]) => element("button", [element("kbd", letter), ` ${label}`], { onclick, disabled: !found.total }));
  return [
    form([chooser, select("Show", "show", SHOWN, state.show, (show) => change({ show })), ...(codes.length > 1 ? [select("Code", "code", codes, code, (chosen) => change({ code: chosen }))] : []), tally]),
    faint(`Marks are saved at once in ${state.study}.review.explorer.csv, and “semchange run” applies them. Shares count only the sample, coded in this order.${allowed.length ? "" : " To code by number keys, give the study “codes” in semchange.toml."}`),
    element("div", [element("div", legend, { className: "bar" }), said, failures], { className: "keys" }),
    list,
    pager,
  ];
};
