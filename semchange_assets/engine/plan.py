"""The one notion of stale. The command, the assets and the automation all ask `plan`."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from semchange_assets.engine.graph import Graph
from semchange_assets.engine.records import Attempt, Fingerprint, Record, Step
from semchange_assets.project.bins import name_bins
from semchange_assets.project.hashing import hash_value

MOST_KILLS = 3  # then the automation stops trying
NOT_BUILT = "It is not up to date."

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
    at_once: bool = False  # what can do without a stage does not wait for it either


@dataclass(frozen=True)
class Verdict:
    state: State
    why: str = ""
    fingerprint: Fingerprint | None = None  # known once all inputs are fresh
    waits_for: tuple[Step, ...] = ()
    failure: str = ""  # its own, or that of a step which it waits for
    does_without: Mapping[str, str] = field(default_factory=dict)  # failed stages, and why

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
        return Verdict("failed", why := facts.unobservable[stage.key], failure=why)
    lost = {
        source.stage: earlier[source].failure or NOT_BUILT
        for _, source in inputs
        if source.stage in stage.can_do_without
        and (earlier[source].failure or (facts.at_once and earlier[source].state != "fresh"))
    }
    inputs = [each for each in inputs if each.step.stage not in lost]
    unfinished: State = "stale" if record else "missing"
    waits_for = tuple(dict.fromkeys(source for _, source in inputs if earlier[source].state != "fresh"))
    if waits_for:
        names = ", ".join(dict.fromkeys(source.stage for source in waits_for))
        failure = next(filter(None, (earlier[source].failure for source in waits_for)), "")
        return Verdict(unfinished, f"waits for {names}", waits_for=waits_for, failure=failure)

    hashes = dict(facts.observed.get(stage.key, {}))
    for table, source in inputs:
        name = "/".join(graph.stages[source.stage].asset_path(table))
        hashes[str(Step(name, source.bin))] = facts.records[source].content_hash(table.table_name(), step.bin)
        if stage.shows_warnings and (cautions := facts.records[source].cautions):
            hashes[f"the warnings on {source}"] = hash_value(cautions)
        if (
            stage.shows_warnings
            and graph.stages[source.stage].study
            and (notes := facts.records[source].notes)
        ):
            hashes[f"the notes on {source}"] = hash_value(notes)
    hashes |= {f"the failure of {name}": hash_value(why) for name, why in lost.items()}
    settings = json.loads(json.dumps(dict(stage.settings)))  # as they will be read back
    wanted = Fingerprint(code=stage.version, schemas=stage.schemas, settings=settings, inputs=hashes)
    verdict = partial(Verdict, fingerprint=wanted, does_without=lost)
    if record and record.fingerprint == wanted and step not in facts.damaged:
        return verdict("fresh")
    if step in facts.running:
        return verdict("running")
    if (attempt := facts.attempts.get(step)) and attempt.fingerprint == wanted.digest():
        if attempt.message or attempt.tries >= MOST_KILLS:
            why = attempt.message or f"it was killed {attempt.tries} times, perhaps for lack of memory"
            return verdict("failed", why, failure=why)
        return verdict(unfinished, "it was stopped before it finished")
    if step in facts.damaged:
        return verdict(unfinished, "its files are damaged or missing")
    return verdict(unfinished, _difference(record.fingerprint, wanted) if record else "never built")


def _difference(old: Fingerprint, new: Fingerprint) -> str:
    reasons = ["its code changed"] if (old.code, old.schemas) != (new.code, new.schemas) else []
    for prefix, before, after in (("the setting ", old.settings, new.settings), ("", old.inputs, new.inputs)):
        if changed := sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
            more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
            reasons.append(f"{prefix}{', '.join(changed[:3])}{more} changed")
    return "; ".join(reasons)
