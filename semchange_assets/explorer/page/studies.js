// Studies: making one from a search, watching it build, and reading it.
const CLASSES = [["VERB", "a verb"], ["NOUN", "a noun"], ["ADJ", "an adjective"], ["ADV", "an adverb"]], POLL_MS = 1500;

function newStudy(q, hasMark) {
  const words = q.replace(/\w+\s*!?=|%\w+/g, " ").toLowerCase().match(/[a-z0-9]+/g) ?? [], said = element("div");
  const name = element("input", "", { name: "name", required: true, value: words.slice(0, 4).join("_") });
  const slot = hasMark ? [] : [select("Its collocate is", "collocate", CLASSES), select("on", "side", [["either", "either side"], ["left", "the left"], ["right", "the right"]])];
  const adding = form([element("label", ["Name ", name]), ...slot, element("button", "Add to the settings, and build", { className: "action" })], async (given) => {
    try {
      const study = await ask("study", { ...given, q }, "POST");
      project = undefined;
      go("studies", { study });
    } catch (error) {
      said.replaceChildren(complaint(error));
    }
  });
  return element("div", [adding, faint("The study takes all hits of the search, whatever is narrowed here, and tests whether their collocates change."), said]);
}

views.studies = async ({ study }) => {
  if (!study) {
    project = await ask("project");
    const rows = project.studies.map(({ name, isCoded, summary }) => [link(name, "studies", { study: name }), summary, isCoded ? link("Review its hits", "review", { study: name }) : ""]);
    return [element("h1", "Studies"), rows.length ? table([], rows) : element("p", "There is none yet. Search for a phrase, and make it a study.")];
  }
  const [state, section] = await Promise.all([ask("progress", { name: study }), ask("study", { name: study })]), place = element("div", "", { className: "bar" });
  const build = element("button", "Build it", { className: "action", onclick: () => ask("build", { name: study }, "POST").then(show) });
  async function watch({ steps, fresh, isBuilding, step }) {
    if (!isBuilding) return show();
    place.replaceChildren(element("progress", "", { max: steps, value: fresh }), element("span", `${fresh} of ${steps} steps. ${step}`, { role: "status" }));
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (place.isConnected) ask("progress", { name: study }).then(watch, (error) => place.replaceChildren(complaint(error)));
  }
  if (state.isBuilding) watch(state);
  else if (state.fresh < state.steps) place.append(section ? "This is out of date." : "It is not built yet.", build);
  const warnings = (section?.warnings ?? []).map(([, where, message]) => element("p", `Bear in mind${where && `, for ${where}`}: ${message}`, { className: "caveat" }));
  return [element("h1", study), state.failure && state.fresh < state.steps && complaint({ message: state.failure }), place, ...warnings, section && drawnSection(section)];
};
