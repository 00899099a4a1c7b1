"""The manual's examples, as a reader would copy them."""

import re

from semchange_assets_tests.reference_pages import DOCS


def example_files():
    page = (DOCS / "extending.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^`([\w/.]+)`\n\n```\w+\n(.*?)```", page, re.MULTILINE | re.DOTALL))


def save(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(exist_ok=True)
        if name == "semchange.toml":
            top, _, rest = text.partition("\n\n")
            text = f"{top}\n{path.read_text(encoding='utf-8')}\n{rest}"
        path.write_text(text, encoding="utf-8")
