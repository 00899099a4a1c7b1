"""The one notion of stale. The command, the assets and the automation all ask `plan`."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from semchange_assets.pipeline.graph import Graph
from semchange_assets.project.bins import name_bins
from semchange_assets.warehouse.hashing import hash_value
from semchange_assets.warehouse.records import Attempt, Fingerprint, Record, Step

MOST_KILLS = 3  # then the automation stops trying

State = Literal["fresh", "stale", "missing", "failed", "running"]


@dataclass(frozen=True)
class Facts:
    """What the store and the source files say at one moment."""

    records: Mapping[Step, Record]
    observed: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by stage
    unobservable: Mapping[str, str] = field(default_factory=dict)  # by stage: what is wrong with its files
    attempts: Mapping[Step, Attempt] = field(default_factory=dict)
    running: Collection[Step] = ()
    damaged: Collection[Step] = ()


@dataclass(frozen=True)
class Verdict:
    state: State
    why: str = ""
    fingerprint: Fingerprint | None = None  # known once all inputs are fresh
    waits_for: tuple[Step, ...] = ()

    @property
    def ready(self) -> bool:
        return self.state in ("stale", "missing") and not self.waits_for


Plan = dict[Step, Verdict]


def plan(graph: Graph, facts: Facts, steps: Collection[Step] | None = None) -> Plan:
    """A verdict for each step, inputs first. `steps`, if given, must include their own ancestors."""
    verdicts: Plan = {}
    for step in graph.steps:
        if steps is None or step in steps:
            verdicts[step] = _judge(graph, facts, step, verdicts)
    return verdicts


def summarise(verdicts: Plan, every_bin: Sequence[str]) -> list[tuple[str, str, State, str]]:
    """Rows of stage, bins, state and why, with bins that are alike on one row."""
    alike: dict[tuple[str, State, str], list[str | None]] = defaultdict(list)
    for step, verdict in verdicts.items():
        alike[step.stage, verdict.state, verdict.why].append(step.bin)
    return [(stage, name_bins(bins, every_bin), state, why) for (stage, state, why), bins in alike.items()]


def _judge(graph: Graph, facts: Facts, step: Step, earlier: Plan) -> Verdict:
    stage, record, inputs = graph.stages[step.stage], facts.records.get(step), graph.inputs(step)
    if stage.key in facts.unobservable:
        return Verdict("failed", facts.unobservable[stage.key])
    unfinished: State = "stale" if record else "missing"
    waits_for = tuple(dict.fromkeys(source for _, source in inputs if earlier[source].state != "fresh"))
    if waits_for:
        names = ", ".join(dict.fromkeys(source.stage for source in waits_for))
        return Verdict(unfinished, f"waits for {names}", waits_for=waits_for)

    hashes = dict(facts.observed.get(stage.key, {}))
    for table, source in inputs:
        name = "/".join(graph.stages[source.stage].asset_path(table))
        hashes[str(Step(name, source.bin))] = facts.records[source].content_hash(table.table_name(), step.bin)
        if stage.shows_warnings and (cautions := facts.records[source].cautions):
            hashes[f"the warnings on {source}"] = hash_value(cautions)
    wanted = Fingerprint(code=stage.version, settings=dict(stage.settings), inputs=hashes)
    if record and record.fingerprint == wanted and step not in facts.damaged:
        return Verdict("fresh", fingerprint=wanted)
    if step in facts.running:
        return Verdict("running", fingerprint=wanted)
    if (attempt := facts.attempts.get(step)) and attempt.fingerprint == wanted.digest():
        if attempt.message or attempt.tries >= MOST_KILLS:
            killed = f"it was killed {attempt.tries} times, perhaps for lack of memory"
            return Verdict("failed", attempt.message or killed, wanted)
        return Verdict(unfinished, "it was stopped before it finished", wanted)
    if step in facts.damaged:
        return Verdict(unfinished, "its files are damaged or missing", wanted)
    return Verdict(unfinished, _difference(record.fingerprint, wanted) if record else "never built", wanted)


def _difference(old: Fingerprint, new: Fingerprint) -> str:
    reasons = ["semchange now computes it differently"] if old.code != new.code else []
    for prefix, before, after in (("the setting ", old.settings, new.settings), ("", old.inputs, new.inputs)):
        if changed := sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
            more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
            reasons.append(f"{prefix}{', '.join(changed[:3])}{more} changed")
    return "; ".join(reasons)
