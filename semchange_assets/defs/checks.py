"""A stage's checks in Dagster: pandera, its warnings and its dbt tests."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import dagster as dg

from semchange_assets.analysis import Lineage
from semchange_assets.defs.metadata import as_markdown, as_table
from semchange_assets.defs.names import asset_keys, check_names
from semchange_assets.engine.build import Services
from semchange_assets.engine.dbt import DbtStage, TestsFailed, run_models
from semchange_assets.engine.records import Record, Step
from semchange_assets.engine.scan import scan_files
from semchange_assets.engine.stage import Stage
from semchange_assets.engine.table import CheckFailed
from semchange_assets.project.errors import SemchangeError

PANDERA = "pandera"

Results = Iterator[dg.AssetCheckResult]


class Checks:
    def __init__(self, stage: Stage, partitions: dg.PartitionsDefinition | None) -> None:
        self.stage, keys = stage, asset_keys(stage)
        asks = "Every row has its columns' types, ranges and keys. Data that fails is not published."
        self.specs = [
            dg.AssetCheckSpec(PANDERA, asset=key, blocking=True, description=asks, partitions_def=partitions)
            for table, key in zip(stage.makes, keys, strict=True)
            if table.columns()
        ]
        tests = stage.tests() if isinstance(stage, DbtStage) else {}
        self._names = check_names([*stage.cautions, *tests])
        # Over all bins, since the UI shows a check's last result, and one bin's pass would hide another's
        # warning.
        for check, name in self._names.items():
            key = next((key for key in keys if key.path[-1] == tests.get(name)), keys[0])
            self.specs.append(dg.AssetCheckSpec(check, asset=key, description=stage.cautions.get(name)))

    def passed(self, context: dg.AssetExecutionContext, records: Sequence[Record]) -> Results:
        """Only what passed its blocking checks gets a record, so the records stand for the results."""
        for check in sorted(context.selected_asset_check_keys):
            name = self._names.get(check.name)
            warned = (each for each in records if name in each.cautions)
            warning = " ".join(f"{each.bin}: " * bool(each.bin) + each.cautions[str(name)] for each in warned)
            yield _result(check, warning, blocks=not warning and name not in self.stage.cautions)

    def failed(self, context: dg.AssetExecutionContext, error: Exception) -> Results:
        """A result for each, or Dagster would show them all as failed."""
        checks = sorted(context.selected_asset_check_keys)
        failures: Mapping[dg.AssetCheckKey, Exception | None] = {}
        if isinstance(error, TestsFailed):
            failures = {check: error.failures.get(self._names.get(check.name, "")) for check in checks}
        elif isinstance(error, CheckFailed):
            named = [check for check in checks if check.name == error.check]
            # A table that is not an asset, such as the parsed passages, fails the check of its stage's asset.
            own = [check for check in named if check.asset_key.path[-1] == error.table] or named[:1]
            failures = dict.fromkeys(own, error)
        for check in checks:
            name = self._names.get(check.name, "")
            if isinstance(failure := failures.get(check), CheckFailed):
                said = f"{failure.failures:,} failure(s). Nothing was published."
                yield _result(check, said, blocks=True, metadata={"failing rows": as_table(failure.rows)})
            elif failure:
                yield _result(check, str(failure), blocks=True)
            elif isinstance(error, TestsFailed) and name in error.ran:
                yield _result(check, error.warnings.get(name, ""))
            else:
                yield _result(check, f"Not run. {error}", blocks=check.name == PANDERA and not failures)

    def left_out(self, context: dg.AssetExecutionContext, why: str) -> Results:
        """Dagster fails a step that skips a blocking check."""
        return (_result(check, why) for check in context.selected_asset_check_keys if check.name == PANDERA)


def _result(
    check: dg.AssetCheckKey,
    fault: str,
    blocks: bool = False,
    metadata: Mapping[str, dg.MetadataValue] | None = None,
) -> dg.AssetCheckResult:
    result = partial(dg.AssetCheckResult, asset_key=check.asset_key, check_name=check.name, metadata=metadata)
    severity = dg.AssetCheckSeverity["ERROR" if blocks else "WARN"]
    return result(passed=not fault, severity=severity, description=as_markdown(fault) or None)


def published(lineage: Lineage, stage: Stage) -> list[Record]:
    return [record for step in lineage.graph.steps_of(stage) if (record := lineage.store.record(step))]


def check_again(lineage: Lineage, stage: Stage, steps: Sequence[Step], services: Services) -> list[Record]:
    """For a run of checks alone, which publishes nothing. dbt tests the models as they are now written."""
    if isinstance(stage, DbtStage):
        return [lineage.try_out(steps[0], services, run_models)]
    verdicts = lineage.plan(steps)
    for step in steps:
        if verdicts[step].state == "failed":  # so the published rows are not the ones in question
            raise SemchangeError(verdicts[step].why)
        if not (record := lineage.store.record(step)) or not lineage.store.is_whole(record):
            raise SemchangeError(f"{step} has no data to check. Materialize it first.")
        for table in stage.makes:
            for path in lineage.store.files(record, table.table_name()):
                table.checked(scan_files([path], table).collect())
    return published(lineage, stage)
