"""Raw files to `tagged_tokens` on the oldest bin, which has the most spellings, against spaCy."""

from semchange_assets_tests.benchmarks.measuring import count, measure, spacy_rate, write_project


def run(folder, reference, spacy):
    project = write_project(folder / "tagging", reference, "*/1550-1599.jsonl.zst")
    cost = measure(project, "run", "tagged_tokens", "--bin", "1550-1599")
    tokens = count(project, "select count(*) from tagged_tokens")
    ours, theirs = tokens / cost.cpu_seconds, spacy_rate(project, spacy)
    print(f"{count(project, 'select sum(words) from documents'):,} words, {tokens:,} tokens: {cost}")
    print(f"tokens per CPU second: semchange {ours:,.0f}, spaCy {theirs:,.0f}; ratio {ours / theirs:.1f}")
