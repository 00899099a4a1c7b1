"""A project's stages and how they depend on each other. Dagster's assets are made from this."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from semchange_assets.engine.records import Step
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import Table
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices

WHOLE = "-report"  # ends the `study` of what is drawn for an analysis of the whole corpus


class Input(NamedTuple):
    table: type[Table]
    step: Step


class Graph:
    def __init__(self, stages: Iterable[Stage], bins: Sequence[str]) -> None:
        """Each stage must come after those that it reads."""
        self.stages = {stage.key: stage for stage in stages}
        self.bins = list(bins)

    @cached_property
    def steps(self) -> list[Step]:
        return [step for stage in self.stages.values() for step in self.steps_of(stage)]

    def steps_of(self, stage: Stage, only_bin: str | None = None) -> list[Step]:
        if not stage.per_bin:
            return [Step(stage.key)]
        return [Step(stage.key, bin) for bin in ([only_bin] if only_bin else self.bins)]

    @cached_property
    def _makers(self) -> dict[type[Table], list[Stage]]:
        makers = defaultdict(list)
        for stage in self.stages.values():
            for table in stage.makes:
                makers[table].append(stage)
        return makers

    def upstream(self, stage: Stage) -> list[tuple[type[Table], Stage]]:
        """A study reads its own tables; any other stage reads those of every study."""
        return [(table, maker) for table in stage.reads for maker in self.makers(table, stage.study)]

    def makers(self, table: type[Table], study: str | None = None) -> list[Stage]:
        every = self._makers.get(table, [])
        reads_all = not study or study.endswith(WHOLE)
        return every if reads_all else [maker for maker in every if maker.study in (None, study)]

    def require_bins(self, labels: Iterable[str]) -> None:
        for label in labels:
            if label not in self.bins:
                raise SettingsError(f"There is no bin {label}. {choices(label, self.bins)}")

    def inputs(self, step: Step) -> list[Input]:
        return [
            Input(table, upstream)
            for table, maker in self.upstream(self.stages[step.stage])
            for upstream in self.steps_of(maker, step.bin)
        ]

    def with_ancestors(self, steps: Collection[Step]) -> set[Step]:
        needed = set(steps)
        for step in reversed(self.steps):
            if step in needed:
                needed.update(upstream for _, upstream in self.inputs(step))
        return needed

    def needs_other_bins(self, stage: Stage) -> bool:
        """Whether anything on the way to this stage unites the bins."""
        return any(
            (maker.per_bin and not stage.per_bin) or self.needs_other_bins(maker)
            for _, maker in self.upstream(stage)
        )
