// Every view is drawn from its address alone, so Back and bookmarks work.
const views = {};
let project, visit = 0;

class Refusal extends Error {}

async function request(name, asked = {}, method = "GET") {
  const given = new URLSearchParams(Object.entries(asked).filter(([, value]) => value !== undefined));
  const sent = method === "GET" ? fetch(`api/${name}?${given}`) : fetch(`api/${name}`, { method, body: JSON.stringify(Object.fromEntries(given)) });
  const answer = await sent.catch(() => {
    throw new Refusal("The explorer does not answer. Start it again with “semchange explore”.");
  });
  if (answer.ok) return answer;
  if (answer.status === 403) throw new Refusal(await answer.text());
  const { error, place } = await answer.json().catch(() => ({ error: "This is a fault in semchange. Its terminal has the details." }));
  throw Object.assign(new Refusal(error), { place });
}

const ask = async (...given) => (await request(...given)).json();
const complaint = (error, ...above) => element("div", [...above, error.message], { className: "error", role: "alert" });
const faint = (text) => element("p", text, { className: "faint" });
const address = (view, state) => `#${view}?${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
const link = (content, view, state, properties) => element("a", content, { href: address(view, state), ...properties });
const go = (view, state) => (location.hash === address(view, state) ? show() : (location.hash = address(view, state)));

function addressed() {
  const [path, given] = location.hash.slice(1).split("?");
  return { name: own(views, path) ? path : "search", state: Object.fromEntries(new URLSearchParams(given)) };
}

// For a control. It changes the address as that is now, since its own view may be giving way to the next.
function amend(view, changes) {
  const { name, state } = addressed();
  if (name === view) go(view, { ...state, page: "", ...changes });
}

const row = (cells) => element("tr", cells.map((cell) => (cell instanceof HTMLTableCellElement ? cell : element("td", cell))));

function table(headings, rows) {
  const head = headings.length ? [row(headings.map((heading) => element("th", heading)))] : [];
  return element("div", element("table", [...head, ...rows.map(row)]), { className: "scroll" });
}

function form(parts, onSubmit) {
  const made = element("form", parts, { className: "bar" });
  made.addEventListener("input", ({ target }) => (target.isDraft = true));
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    for (const input of made.elements) input.isDraft = false;
    onSubmit(Object.fromEntries(new FormData(made)), made);
  });
  return made;
}

// `options` are values, or pairs of a value and its wording.
function select(label, name, options, chosen, onChange) {
  const items = options.map((each) => [each].flat()).map(([value, text = value]) => element("option", text, { value, selected: value === (chosen ?? "") }));
  const made = element("select", items, { name });
  if (onChange) made.addEventListener("change", () => onChange(made.value));
  return element("label", [`${label} `, made]);
}

function pages(view, state, { total, pageSize }) {
  const page = +(state.page ?? 1), last = Math.ceil(total / pageSize), to = (text, number) => link(text, view, { ...state, page: String(number) });
  const parts = [page > 1 && to("First", 1), page > 1 && to("Previous", page - 1), element("span", `Page ${count(page)} of ${count(last)}`), page < last && to("Next", page + 1), page < last && to("Last", last)];
  return element("div", last > 1 || page > 1 ? parts.filter(Boolean) : [], { className: "bar" });
}

// A part of the page that fills itself, so that a slow part holds up no other.
function later(waiting, work) {
  const place = element("div", element("p", waiting, { className: "waiting", role: "status" }));
  work().then(
    (parts) => {
      place.replaceChildren(...[parts].flat());
      return drawAll(place);
    },
    (error) => place.replaceChildren(complaint(error)),
  );
  return place;
}

function chart(spec, caption, onMark) {
  const place = element("div", "", { className: "chart", spec, onMark });
  const files = ["svg", "png", "csv"].flatMap((save) => [" ", button(save.toUpperCase(), { save })]);
  return element("figure", [place, element("figcaption", [caption, ...files])]);
}

// The server has drawn it with the report's templates, which escape all text.
function drawnSection({ anchor, summary, body, charts: specs, evidence }) {
  sections[anchor] = evidence;
  Object.assign(charts, specs);
  const made = element("div", "", { innerHTML: summary + body });
  for (const heading of made.querySelectorAll("h2 a")) heading.replaceWith(...heading.childNodes);
  return made;
}

// For an analysis that has a `view` in Python.
const drawnByServer = (name) => async ({ q }) => {
  const input = element("input", "", { type: "search", name: "q", value: q ?? "", className: "query", ariaLabel: "Your question" });
  const box = form([input, element("button", "Show", { className: "action" })], (typed) => go(name, typed));
  return [box, await ask("view", { name, q }).then(drawnSection, complaint)];
};

function start() {
  const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  find("#project").after(...Object.keys(views).map((name) => element("a", title(name), { href: `#${name}` })));
  show();
}

async function sayWhatIsStale() {
  const { stale, fault } = await ask("status").catch((error) => ({ stale: [], fault: error.message }));
  const items = stale.map(([stage, where, state, why]) => element("li", `${stage} ${where}: ${state}${why && ` (${why})`}`));
  const said = `You see what was last built. Out of date or missing: ${stale[0]?.[0]}${stale.length > 1 ? ` and ${stale.length - 1} more` : ""}. “semchange run” renews that.`;
  const wasOpen = find("#stale details")?.open;
  find("#stale").replaceChildren(
    ...(fault ? [complaint({ message: fault })] : []),
    ...(stale.length ? [element("details", [element("summary", said), element("ul", items)], { open: wasOpen })] : []),
  );
}

// The reader goes on typing while a view loads, so the field in use keeps its draft and its caret.
function replaceView(place, parts) {
  const old = document.activeElement;
  place.replaceChildren(...parts);
  const made = find(`[name="${old.name}"]`, place);
  if (made && typeof old.selectionStart === "number") {
    if (old.isDraft) Object.assign(made, { value: old.value, isDraft: true });
    if (old.value === made.value) made.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
  (find("[autofocus]", place) ?? made)?.focus();
}

async function show() {
  const { name, state } = addressed(), place = find("#view"), mine = ++visit;
  // These stand for the old view's hits, and would lead back to them.
  for (const old of place.querySelectorAll("a, figure > :not(label), .concordance, .of-hits")) old.inert = true;
  for (const item of document.querySelectorAll("nav a")) item.ariaCurrent = item.hash === `#${name}` ? "page" : null;
  find("#lines").close();
  place.ariaBusy = true;
  let parts;
  try {
    project ??= await ask("project");
    bins = project.bins;
    find("#project").textContent = project.name;
    parts = await views[name](state);
  } catch (error) {
    parts = [complaint(error)];
  }
  if (mine !== visit) return;
  for (const drawn of place.querySelectorAll(".chart")) drawn.drawn?.finalize();
  document.title = [state.q ?? state.word ?? state.study, name, "semchange"].filter(Boolean).join(" · ");
  replaceView(place, parts.filter(Boolean));
  await drawAll(place);
  if (mine !== visit) return;
  place.ariaBusy = false;
  sayWhatIsStale();
}

addEventListener("hashchange", show);
addEventListener("DOMContentLoaded", start);
