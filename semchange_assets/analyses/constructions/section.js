onChoice.push((section, { collocates, collocate, cluster }) => {
  if (!section.data?.totals || !(collocates || collocate || cluster)) return;
  const { name, totals, clusters } = section.data;
  const chosen = collocates ? JSON.parse(collocates) : collocate ? [collocate] : clusters[cluster];
  const wanted = chosen.length ? chosen : Object.keys(section.lines);
  const lines = wanted.flatMap((collocate) => (own(section.lines, collocate) ?? []).map((line) => ({ line, collocate })));
  const total = wanted.reduce((sum, collocate) => sum + (own(totals, collocate) ?? 0), 0);
  const named = chosen.slice(0, 6).join(", ") + (chosen.length > 6 ? ", …" : "");
  showLines(section, `${name}: ${named || "all collocates"}`, lines, `, of ${total.toLocaleString("en")} hits`);
});
