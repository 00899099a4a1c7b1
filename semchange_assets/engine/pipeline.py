"""Stages and their store together: planning, building and publishing."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from semchange_assets.engine.build import Build, Services
from semchange_assets.engine.catalog import CATALOG_FILE, Tables, refresh_catalog
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.graph import Graph
from semchange_assets.engine.own_code import OwnModule, blamed_on
from semchange_assets.engine.peak_memory import PeakMemory
from semchange_assets.engine.plan import Facts, Plan, Verdict, plan
from semchange_assets.engine.records import Attempt, Record, Step
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.engine.store import Store
from semchange_assets.engine.table import Table
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import ProjectFolder


class Pipeline:
    def __init__(
        self, project: ProjectFolder, stages: Iterable[Stage], tables: Tables, modules: Sequence[OwnModule]
    ) -> None:
        """`tables` are all that the catalog shows, and `modules` the user's own code."""
        self.project, self._tables, self._modules = project, tables, modules
        self.graph = Graph(stages, project.bin_labels)
        self.store = Store(project.data)
        self.file_hashes = FileHashes(project.data / "file_hashes.json")
        self._observed: dict[str, dict[str, Source]] = {}
        self.unobservable: dict[str, SemchangeError] = {}
        self.held_open: list[Path] = []  # by other programs, so that they still show earlier results

    def observe(self) -> None:
        """Look at the source files afresh. All steps of a run share one look, and so agree on them."""
        self._observed, self.unobservable = {}, {}

    def _observe(self, steps: Collection[Step]) -> None:
        for key in {step.stage for step in steps} - self._observed.keys() - self.unobservable.keys():
            try:
                self._observed[key] = self._look_at_sources(self.graph.stages[key])
            except SemchangeError as error:
                self.unobservable[key] = error
        self.file_hashes.save()

    def _look_at_sources(self, stage: Stage) -> dict[str, Source]:
        return {name: observe(self.file_hashes) for name, observe in stage.sources.items()}

    def tidy(self) -> list[Step]:
        """Withdraw what the settings no longer name, and delete old files. Returns the steps withdrawn."""
        wanted = set(self.graph.steps)
        if broken := {module.name for module in self._modules if module.fault}:
            wanted |= {step for step, record in self.store.records().items() if record.module in broken}
        retired = self.store.retire_all_but(wanted)
        self.store.prune(wanted)
        self.show_results()
        return retired

    def show_results(self) -> None:
        """Bring the catalog into line with what is published."""
        self.held_open = [] if self.refresh_catalog() else [self.store.data / CATALOG_FILE]

    def refresh_catalog(self) -> bool:
        return refresh_catalog(self.store, self._tables)

    def facts(self, steps: Collection[Step], holding: Step | None = None) -> Facts:
        self._observe(steps)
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
            observed={key: _hashes(sources) for key, sources in self._observed.items()},
            unobservable={key: str(error) for key, error in self.unobservable.items()},
            attempts=attempts,
            running=running,
            damaged=damaged,
        )

    def plan(self, targets: Collection[Step] | None = None, at_once: bool = False) -> Plan:
        steps = self.graph.steps if targets is None else self.graph.with_ancestors(targets)
        return plan(self.graph, replace(self.facts(steps), at_once=at_once), set(steps))

    def published(
        self, *tables: type[Table], bins: Collection[str] = (), study: str | None = None, by_running: str = ""
    ) -> Scan:
        """Those of the tables that this project has. Refuses unless they are up to date."""
        steps = [
            step
            for stage in dict.fromkeys(each for table in tables for each in self.graph.makers(table, study))
            for step in self.graph.steps_of(stage)
            if not bins or step.bin in (None, *bins)
        ]
        verdicts = self.plan(steps)
        if failure := next(filter(None, (verdicts[step].failure for step in steps)), None):
            raise SemchangeError(f"The tables could not be built: {failure}")
        if stale := dict.fromkeys(step.stage for step in steps if verdicts[step].state != "fresh"):
            raise SemchangeError(
                f"The tables are not up to date. Use `semchange run {by_running or ' '.join(stale)}` first."
            )
        records = [record for step in steps if (record := self.store.record(step))]
        return Scan(
            {
                table: [path for each in records for path in self.store.files(each, table.table_name())]
                for table in tables
            }
        )

    def make_fresh(self, step: Step, services: Services, at_once: bool = False) -> tuple[Record, bool]:
        """The step's fresh record, and whether it had to be built."""
        with self.store.lock(step):
            verdict, facts = self._judge_held(step, at_once)
            if verdict.state == "fresh":
                return facts.records[step], False
            assert verdict.fingerprint
            digest, earlier = verdict.fingerprint.digest(), facts.attempts.get(step)
            tries = earlier.tries + 1 if earlier and earlier.fingerprint == digest else 1
            self.store.note_attempt(step, Attempt(fingerprint=digest, tries=tries))
            try:
                with blamed_on({path for module in self._modules for path in module.files}):
                    record = self._build(step, verdict, facts, services, self.graph.stages[step.stage].build)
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

    def try_out(self, step: Step, services: Services, trial: Callable[[Build], None]) -> Record:
        """Hand the step's inputs to `trial`, and publish nothing."""
        with self.store.lock(step):
            return self._build(step, *self._judge_held(step), services, trial)

    def _judge_held(self, step: Step, at_once: bool = False) -> tuple[Verdict, Facts]:
        """For the holder of its lock. Refuses unless its inputs are fresh."""
        steps = self.graph.with_ancestors([step])
        facts = replace(self.facts(steps, holding=step), at_once=at_once)
        verdicts = plan(self.graph, facts, steps)
        if verdicts[step].fingerprint is None:
            raise self.unobservable.get(step.stage) or SemchangeError(_refusal(step, verdicts))
        return verdicts[step], facts

    def _build(
        self, step: Step, verdict: Verdict, facts: Facts, services: Services, make: Callable[[Build], None]
    ) -> Record:
        stage, fingerprint, sources = (
            self.graph.stages[step.stage],
            verdict.fingerprint,
            self._observed[step.stage],
        )
        assert fingerprint
        read = [each for each in self.graph.inputs(step) if each.step.stage not in verdict.does_without]
        inputs = {
            table: [facts.records[each.step] for each in read if each.table is table] for table in stage.reads
        }
        started = time.monotonic()
        with self.store.scratch(step) as scratch, PeakMemory() as peak:
            build = Build(
                stage,
                step,
                fingerprint,
                inputs,
                {name: source.value for name, source in sources.items()},
                verdict.does_without,
                services,
                self.store.folder,
                scratch,
            )
            make(build)
        if _hashes(self._look_at_sources(stage)) != _hashes(sources):
            raise SemchangeError("Its source files changed during the run. Run again.")
        self.file_hashes.save()
        declared = {table.table_name() for table in (*stage.makes, *stage.keeps)}
        for name in {name for shard in build.shards for name in shard.files} - declared:
            raise SemchangeError(f"The stage wrote {name}, which is in neither its `makes` nor its `keeps`.")
        return Record(
            stage=step.stage,
            bin=step.bin,
            fingerprint=fingerprint,
            shards=build.shards,
            tables={table.table_name(): table.summary() for table in stage.makes},
            module=stage.module,
            bin_hashes=build.bin_hashes,
            notes=build.notes,
            cautions=build.cautions,
            published_at=time.time(),
            seconds=time.monotonic() - started,
            peak_megabytes=peak.megabytes,
        )


def _hashes(sources: Mapping[str, Source]) -> dict[str, str]:
    return {name: source.hash for name, source in sources.items()}


def describe_failure(error: Exception) -> str:
    import duckdb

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
        f"first, or use `semchange run {step.stage}`. The job `process_bin` builds all that one bin can "
        "have alone."
    )
