"""How much input is accepted. Each limit is far above a real survey and is checked early."""

from mrp_core.errors import InputError

LIMITS = {
    "megabytes unpacked": 1_000,
    "rows": 5_000_000,
    "columns": 5_000,
    "values": 500_000_000,
    "spreadsheet cells": 50_000_000,
    "levels": 20_000,
    "answers": 20,
    "cells": 5_000_000,
    "outlines": 20_000,
}


def check_limit(what: str, amount: float, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(f"{what} has more than the limit of {LIMITS[unit]:,} {unit}.")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, columns, "columns")
    check_limit(name, rows, "rows")
    check_limit(name, rows * columns, "values")
