"""Files that semchange wrote where a corpus would take them for texts."""

from pathlib import Path

from semchange_assets.project.folder import ProjectFolder

LIST = ".semchange-exports"  # beside the settings, since it must outlast data/


def own_files(project: ProjectFolder) -> list[Path]:
    listed = project.root / LIST
    names = listed.read_text(encoding="utf-8").splitlines() if listed.exists() else []
    return [project.locate(name) for name in names if name]


def note_own_file(project: ProjectFolder, name: str) -> None:
    """`name` is as a setting would give it."""
    with (project.root / LIST).open("a", encoding="utf-8") as listed:
        listed.write(f"{name}\n")
