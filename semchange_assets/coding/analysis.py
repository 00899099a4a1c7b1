"""What an analysis gains by having hits that can be coded: two stages, the commands and Review."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import click

from semchange_assets.analysis import Analysis, Requests, Session
from semchange_assets.coding import correcting, counting
from semchange_assets.coding.settings import CodedSettings
from semchange_assets.engine.stage import Stage

OwnSettings = TypeVar("OwnSettings", bound=CodedSettings)


class CodedAnalysis(Analysis[OwnSettings]):
    """Between these two stages, a study makes `attestations` of its hits by `correcting.corrected`."""

    has_studies = True
    scripts = (Path(__file__).with_name("review.js"),)

    def corrections_stage(self) -> Stage:
        return correcting.corrections_stage(self.project, self.name, self.settings.codes)

    def codes_stage(self) -> Stage:
        return counting.stage(self.project, self.name, self.settings)

    @classmethod
    def commands(cls) -> Mapping[str, click.Command]:
        return {"review": review_command, "agreement": agreement_command}

    @classmethod
    def requests(cls) -> Requests:
        from semchange_assets.coding.marking import list_hits, save_mark

        return {"GET review": list_hits, "POST mark": save_mark}


@click.command()
@click.argument("study")
@click.option(
    "--coder", metavar="NAME", help="Write the random sample alone, uncoded, to a file for this coder."
)
@click.pass_obj
def review_command(session: Session, study: str, coder: str | None) -> None:
    """Write a workbook of a study's hits, in which to correct and code them. Earlier marks are kept."""
    from semchange_assets.coding.review import write_coders_sheet, write_review

    if coder is None:
        write_review(session.project(), study, session.run)
    else:
        write_coders_sheet(session.project(), study, coder, session.run)


@click.command()
@click.argument("study")
@click.argument(
    "files", metavar="FILE FILE", nargs=2, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.pass_obj
def agreement_command(session: Session, study: str, files: tuple[Path, Path]) -> None:
    """Compare two coders' workbooks: Cohen's kappa for each code, and the hits on which they differ."""
    from semchange_assets.coding.coders import print_agreement

    print_agreement(session.project(), study, files)
