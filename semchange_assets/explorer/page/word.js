// Word: frequency and company, between what the analyses say of it.
const RELATIONS = { modifier: "modifiers", compound: "compounds", of: "with of" };
const aboveAWord = [], belowAWord = []; // an analysis's script adds a function of the word

views.word = async ({ word }) => {
  const input = element("input", "", { type: "search", name: "word", value: word ?? "", className: "query", ariaLabel: "A word", placeholder: "a word in its dictionary form, or train/NOUN", autocapitalize: "off", autofocus: !word });
  const box = form([input, element("button", "Look up", { className: "action" })], (typed) => go("word", { word: typed.word.trim() }));
  const links = (words) => words.flatMap((each) => [link(each, "word", { word: each }), " "]);
  if (!word) return [box, faint(["Any word of the texts will do. ", ...(project.words.length ? ["Your settings name: ", ...links(project.words)] : [])])];
  const profile = await ask("word", { word }), [lemma] = word.toLowerCase().split("/");
  if (!profile.uses) return [box, element("p", [`The lemma “${lemma}” is not in the texts. `, ...(profile.lemmas.length ? ["It is a form of ", ...links(profile.lemmas.slice(0, 3))] : [])])];
  const rates = chart(profile.chart, `${count(profile.uses)} uses, in all word classes. Click a point to read them.`, ({ bin }) => go("search", { q: profile.q, bin }));
  const company = bins.filter((bin) => profile.company.some((each) => each.bin === bin)).map((bin) => [
    element("th", bin, { scope: "row" }),
    ...Object.keys(RELATIONS).map((relation) => element("td", profile.company.filter((each) => each.bin === bin && each.relation === relation).flatMap((each) => [link(each.shown, "search", { q: each.q, bin }), " "]), { className: "words" })),
  ]);
  return [
    box,
    ...aboveAWord.map((part) => part(word)),
    element("div", [element("div", [element("h3", "Frequency"), rates]), element("div", [element("h3", "Typical company"), table(["", ...Object.values(RELATIONS)], company)])], { className: "beside" }),
    ...belowAWord.map((part) => part(word)),
  ];
};
