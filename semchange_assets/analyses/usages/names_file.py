"""`sense_names.toml`, in which the researcher names and merges senses."""

import json
from collections.abc import Sequence
from pathlib import Path

from semchange_assets.analyses.usages.method.naming import MARKED, Name
from semchange_assets.project.durable import replace_file
from semchange_assets.project.setting_types import as_list, word_and_class
from semchange_assets.project.settings_file import needs_correcting, read_toml

_OPENING = "# Senses of one name are merged. A name follows its examples, and a later entry wins.\n"
_FORM = (
    'Each entry is a line [[sense]], and then word = "train", name = "railway" and examples = ["by [train]"].'
)


def read_names(path: Path) -> list[Name]:
    written = read_toml(path) if path.exists() else {}
    entries, names = written.get("sense", []), []
    if set(written) - {"sense"} or not isinstance(entries, list):
        raise needs_correcting(path, _FORM)
    for number, entry in enumerate(entries, start=1):
        own = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        examples = as_list(own.get("examples"))
        if own.keys() != set(Name._fields) or not isinstance(examples, list) or not examples:
            raise needs_correcting(
                path, f"entry {number} needs word, name and examples, and no more. {_FORM}"
            )
        if not all(isinstance(each, str) and each.strip() for each in (own["word"], own["name"], *examples)):
            raise needs_correcting(path, f"entry {number} needs text in quotes. {_FORM}")
        for example in (each for each in examples if not MARKED.fullmatch(each)):
            raise needs_correcting(path, f"in entry {number}, put the word alone in [brackets]: {example}")
        try:
            names.append(Name(word_and_class(own["word"]), own["name"].strip(), examples))
        except ValueError as error:
            raise needs_correcting(path, f"the word of entry {number}: {error}") from None
    return names


def add_names(path: Path, names: Sequence[Name]) -> None:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("\x7f", " ")

    text = path.read_text(encoding="utf-8-sig") if path.exists() else _OPENING
    for each in names:
        examples = "".join(f"  {quoted(example)},\n" for example in each.examples)
        text += f"\n[[sense]]\nword = {quoted(each.word)}\nname = {quoted(each.name)}\n"
        text += f"examples = [\n{examples}]\n"
    replace_file(path, text)
