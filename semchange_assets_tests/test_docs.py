import re

from semchange_assets_tests.reference_pages import DOCS, pages


def test_the_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, (
            "run python -m semchange_assets_tests.reference_pages"
        )


def test_links_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")
        ):
            path = page.parent / (target or page.name)
            assert path.exists(), f"{page.name} links to {target}"
            headings = (
                re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
            )
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page.name,
                anchor,
            )
