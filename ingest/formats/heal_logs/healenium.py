"""Reads the report that Healenium's backend gives for one session, or for a period."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from ....core.errors import ReportError
from ....core.ids import hash_hex
from ....core.records import Heal, HealLog
from ...parse.timestamps import stated_time
from .fields import Name, Score, Text, documents_in, has_keys, whole_or_refused

FORMAT = "healenium"


class _Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


class _Record(_Model):
    declaring_class: Text = None
    failed_locator_type: Text = None
    failed_locator_value: Name
    healed_locator_type: Text = None
    healed_locator_value: Text = None
    score: Score = None
    success_healing: bool | None = None
    healing_result_id: int | None = None
    source_report_id: Text = None
    source_report_time: Text = None


class _Report(_Model):
    id: Text = None
    time: Text = None
    data: list[_Record]


def recognises(data: bytes) -> bool:
    return has_keys(data, "data") and (has_keys(data, "failedLocatorValue") or has_keys(data, "reportLinks"))


def read(data: bytes) -> Iterator[HealLog | ReportError]:
    def fill(log: HealLog) -> None:
        for report in documents_in(data, _Report):
            log.heals += [_heal(record, report) for record in report.data]

    return whole_or_refused(HealLog(format=FORMAT), fill)


def _heal(record: _Record, report: _Report) -> Heal:
    old = _locator(record.failed_locator_type, record.failed_locator_value)
    new = _locator(record.healed_locator_type, record.healed_locator_value)
    # Every server counts from 1, so the number alone does not name a heal.
    number = record.healing_result_id or record.source_report_id or report.id
    # An aggregated report's own time is when it was asked for.
    moment = stated_time(record.source_report_time, "sourceReportTime") or stated_time(report.time, "time")
    return Heal(
        heal_id=hash_hex(FORMAT, number, old, new),
        healed_at=moment,
        locator_key=None if record.declaring_class == "Not Set" else record.declaring_class,
        accepted=True,
        score=record.score,
        old_locator=old,
        new_locator=new,
        # The box starts out ticked, so only an unticked one is anybody's verdict.
        pick_correct=False if record.success_healing is False else None,
    )


def _locator(kind: str | None, value: str | None) -> str | None:
    return f"{kind}: {value}" if kind and value else value
