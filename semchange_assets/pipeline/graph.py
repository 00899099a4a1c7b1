"""A project's stages and how they depend on each other. Dagster's assets are made from this."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from semchange_assets.pipeline.stage import Stage
from semchange_assets.warehouse.records import Step
from semchange_assets.warehouse.table import Table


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

    def upstream(self, stage: Stage) -> list[tuple[type[Table], Stage]]:
        """A study reads its own tables; any other stage reads those of every study."""
        return [
            (table, maker)
            for table in stage.reads
            for maker in self.stages.values()
            if table in maker.makes and (None in (stage.study, maker.study) or stage.study == maker.study)
        ]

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
