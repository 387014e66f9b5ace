"""A motion axis's total starts from 0 whenever a table makes it one."""

from collections.abc import Mapping

from inputd_protocol.table import Table

TotalsSince = Mapping[str, int]  # by motion axis, the tick of that table


def totals_since(before: TotalsSince, table: Table, tick: int) -> TotalsSince:
    return {axis.name: before.get(axis.name, tick) for axis in table.axes if axis.motion}
