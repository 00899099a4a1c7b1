"""A project's lineage: its graph and its store together."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import duckdb

from semchange_assets.pipeline.build import Build, Files, Services
from semchange_assets.pipeline.graph import Graph
from semchange_assets.pipeline.peak_memory import PeakMemory
from semchange_assets.pipeline.plan import Facts, Plan, plan
from semchange_assets.pipeline.report_folder import refresh_report_folder
from semchange_assets.pipeline.stages import project_stages
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.catalog import CATALOG_FILE, refresh_catalog
from semchange_assets.warehouse.file_hashes import FileHashes
from semchange_assets.warehouse.records import Attempt, Fingerprint, Record, Step
from semchange_assets.warehouse.store import Store
from semchange_assets.warehouse.table import Table


class Lineage:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.graph = Graph(project_stages(project), project.bin_labels)
        self.store = Store(project.data)
        self._file_hashes = FileHashes(project.data / "file_hashes.json")
        self._observed: dict[str, dict[str, str]] = {}
        self.unobservable: dict[str, SemchangeError] = {}
        self.held_open: list[Path] = []  # by other programs, so that they still show earlier results

    def observe(self) -> None:
        """Look at the source files. A run does so once, so that all its steps agree on what they are."""
        self._observed, self.unobservable = {}, {}
        for key, stage in self.graph.stages.items():
            try:
                self._observed[key] = stage.observe(self._file_hashes) if stage.observe else {}
            except SemchangeError as error:
                self.unobservable[key] = error
        self._file_hashes.save()

    def tidy(self) -> list[Step]:
        """Withdraw what the settings no longer name, and delete old files. Returns the steps withdrawn."""
        wanted = set(self.graph.steps)
        retired = self.store.retire_all_but(wanted)
        self.store.prune(wanted)
        self.show_results()
        return retired

    def show_results(self) -> None:
        """Bring the catalog and the report's folder into line with what is published, and what is stale."""
        held = [] if refresh_catalog(self.store) else [self.store.data / CATALOG_FILE]
        self.held_open = held + refresh_report_folder(self.store, self.plan, self.graph.bins)

    def facts(self, steps: Collection[Step], holding: Step | None = None) -> Facts:
        if not self._observed:
            self.observe()
        # Attempts before records: a step that publishes in between is then seen as fresh, not as failed.
        attempts = {step: attempt for step in steps if (attempt := self.store.attempt(step))}
        running = {step for step in attempts if step != holding and self.store.is_locked(step)}
        records = {step: record for step in steps if (record := self.store.record(step))}
        damaged = {
            step
            for step in steps
            if (
                not self.store.is_whole(records[step])
                if step in records
                else self.store.has_lost_its_record(step)
            )
        }
        if not holding:
            self.store.hashes.save()
        return Facts(
            records=records,
            observed=self._observed,
            unobservable={key: str(error) for key, error in self.unobservable.items()},
            attempts=attempts,
            running=running,
            damaged=damaged,
        )

    def plan(self, targets: Collection[Step] | None = None) -> Plan:
        steps = self.graph.steps if targets is None else self.graph.with_ancestors(targets)
        return plan(self.graph, self.facts(steps), set(steps))

    def published(self, *tables: type[Table], bins: Collection[str] = (), study: str | None = None) -> Files:
        """Those of the tables that this project has. Refuses unless they are up to date."""
        steps = [
            step
            for stage in self.graph.stages.values()
            if set(tables) & set(stage.makes) and (not study or stage.study in (None, study))
            for step in self.graph.steps_of(stage)
            if not bins or step.bin in (None, *bins)
        ]
        verdicts = self.plan(steps)
        if stale := dict.fromkeys(step.stage for step in steps if verdicts[step].state != "fresh"):
            raise SemchangeError(
                f"The tables are not up to date. Use `semchange run {' '.join(stale)}` first."
            )
        records = [record for step in steps if (record := self.store.record(step))]
        return Files(
            {
                table: [path for each in records for path in self.store.files(each, table.table_name())]
                for table in tables
            }
        )

    def make_fresh(self, step: Step, services: Services) -> tuple[Record, bool]:
        """The step's fresh record, and whether it had to be built."""
        with self.store.lock(step):
            steps = self.graph.with_ancestors([step])
            facts = self.facts(steps, holding=step)
            verdicts = plan(self.graph, facts, steps)
            verdict = verdicts[step]
            if verdict.state == "fresh":
                return facts.records[step], False
            if verdict.fingerprint is None:
                raise self.unobservable.get(step.stage) or SemchangeError(_refusal(step, verdicts))
            digest, earlier = verdict.fingerprint.digest(), facts.attempts.get(step)
            tries = earlier.tries + 1 if earlier and earlier.fingerprint == digest else 1
            self.store.note_attempt(step, Attempt(fingerprint=digest, tries=tries))
            try:
                record = self._build(step, verdict.fingerprint, facts, services)
                self.store.publish(record)
            except Exception as error:
                with suppress(OSError):  # the disk may be full
                    self.store.note_attempt(
                        step, Attempt(fingerprint=digest, message=describe_failure(error))
                    )
                raise
            except BaseException:  # an interruption is no fault of the step's
                self.store.note_attempt(step, Attempt(fingerprint=digest, tries=0))
                raise
        return record, True

    def _build(self, step: Step, fingerprint: Fingerprint, facts: Facts, services: Services) -> Record:
        stage, sources = self.graph.stages[step.stage], self.graph.inputs(step)
        inputs = {
            table: [facts.records[source.step] for source in sources if source.table is table]
            for table in stage.reads
        }
        started = time.monotonic()
        with self.store.scratch(step) as scratch, PeakMemory() as peak:
            build = Build(
                self.project,
                self.store,
                stage,
                step,
                fingerprint,
                inputs,
                self._file_hashes,
                services,
                scratch,
                self.store.checkpoints(step, fingerprint.digest()),
            )
            stage.build(build)
        if stage.observe and stage.observe(self._file_hashes) != self._observed[stage.key]:
            raise SemchangeError("Its source files changed during the run. Run again.")
        self._file_hashes.save()
        return Record(
            stage=step.stage,
            bin=step.bin,
            fingerprint=fingerprint,
            shards=build.shards,
            bin_hashes=build.bin_hashes,
            notes=build.notes,
            cautions=build.cautions,
            published_at=time.time(),
            seconds=time.monotonic() - started,
            peak_megabytes=peak.megabytes,
        )


def describe_failure(error: Exception) -> str:
    if isinstance(error, SemchangeError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Memory ran out. Set a lower `workers` in semchange.toml and run again; finished work is kept."
    if isinstance(error, OSError | duckdb.IOException):
        return f"{error}. Mend that and run again; finished work is kept."
    return f"{type(error).__name__}: {error}. This is a fault in semchange; `semchange ui` has the details."


def _refusal(step: Step, verdicts: Plan) -> str:
    waits_for = verdicts[step].waits_for
    named = "; ".join(f"{each} is {verdicts[each].state} ({verdicts[each].why})" for each in waits_for[:5])
    more = f"; and {len(waits_for) - 5} more" if len(waits_for) > 5 else ""
    return (
        f"{step} was not built, since its inputs are not up to date: {named}{more}. Materialize those "
        f"first, or use `semchange run {step.stage}`."
    )
