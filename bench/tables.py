"""Seeded tables of made-up rows, each as typed values and as the CSV text that spells them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from job import Column, Type

NEW_YEAR = 1_704_067_200  # 2024-01-01, in Unix seconds.
YEAR = 366 * 86_400


@dataclass(frozen=True)
class Field:
    """One column's values, and their spelling in CSV."""

    values: pa.Array
    text: pa.Array


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    make_fields: Callable[[np.random.Generator, int, int], Sequence[Field]]
    quoted_line_breaks: bool = False

    def header(self) -> bytes:
        return (",".join(column.name for column in self.columns) + "\n").encode()

    def rows(self, first: int, count: int) -> tuple[pa.Table, pa.Array]:
        """The rows numbered from `first`: their values, and one CSV record for each."""
        fields = self.make_fields(np.random.default_rng(first), first, count)
        values = pa.table([field.values for field in fields], names=[column.name for column in self.columns])
        records = _join(*(field.text.fill_null("") for field in fields), separator=",")
        return values, _join(records, "\n")


def _join(*pieces: Any, separator: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*pieces, separator)


def _integers(numbers: Any, missing: Any = None) -> Field:
    values = pa.array(numbers, pa.int64(), mask=missing)
    return Field(values, values.cast(pa.string()))


def _decimals(numbers: Any, places: int, missing: Any = None) -> Field:
    units = np.rint(numbers * 10**places).astype(np.int64)
    whole, fraction = (pa.array(part).cast(pa.string()) for part in np.divmod(np.abs(units), 10**places))
    sign = pa.array(np.where(units < 0, "-", ""), mask=missing)
    # One division of two exact doubles is correctly rounded, so it equals a correct parse of the text.
    values = pa.array(units / 10**places, mask=missing)
    return Field(values, _join(sign, whole, ".", pc.ascii_lpad(fraction, places, "0")))


def _timestamps(seconds: Any) -> Field:
    values = pa.array(seconds.astype(np.int64), pa.timestamp("s"))
    return Field(values.cast(pa.timestamp("us")), values.cast(pa.string()))


def _plain(values: pa.Array) -> Field:
    return Field(values, values)


def _quoted(values: pa.Array) -> Field:
    return Field(values, _join('"', pc.replace_substring(values, '"', '""'), '"'))


def _pick(random: np.random.Generator, choices: Sequence[str], count: int, missing: Any = None) -> pa.Array:
    """Draw with a skew towards the first choices, as real categories have."""
    indices = (random.random(count) ** 2 * len(choices)).astype(np.int64)
    return pa.array(choices).take(pa.array(indices, mask=missing))


PAYMENTS = ("card", "cash", "mobile", "voucher", "dispute")
ZONES = tuple(
    f"{district} {part}"
    for part in ("Center", "North", "South", "East", "West", "Heights", "Park", "Village", "Terminal")
    for district in (
        *("Midtown", "Chelsea", "Harlem", "Astoria", "Murray Hill", "Battery", "Flushing", "Bay Ridge"),
        *("Williamsburg", "Lenox Hill", "Jamaica", "Bushwick", "Gramercy", "Long Island City"),
    )
)


def _trips(random: np.random.Generator, first: int, count: int) -> list[Field]:
    pickup = NEW_YEAR + (np.arange(first, first + count) * 7 + random.integers(0, 900, count)) % YEAR
    miles = random.lognormal(0.8, 0.8, count)
    fare = 3 + miles * random.uniform(2.5, 4.5, count)
    tip = fare * random.choice([0, 0.1, 0.15, 0.2, 0.25], count)
    return [
        _integers(np.arange(first, first + count) + 100_000_000),
        _integers(random.integers(1, 5, count)),
        _timestamps(pickup),
        _timestamps(pickup + 60 + miles * random.uniform(120, 420, count)),
        _integers(random.geometric(0.6, count).clip(max=6), missing=random.random(count) < 0.03),
        _decimals(miles, 2),
        _decimals(random.normal(-73.97, 0.04, count), 6),
        _decimals(random.normal(40.75, 0.03, count), 6),
        _plain(_pick(random, PAYMENTS, count)),
        _decimals(fare, 2),
        _decimals(tip, 2, missing=random.random(count) < 0.05),
        _decimals(fare + tip + 1.5, 2),
        _plain(_pick(random, ZONES, count)),
        _plain(_pick(random, ZONES, count, missing=random.random(count) < 0.02)),
    ]


TRIPS = Table(
    columns=(
        Column("trip_id", Type.BIGINT),
        Column("vendor_id", Type.BIGINT),
        Column("pickup_at", Type.TIMESTAMP),
        Column("dropoff_at", Type.TIMESTAMP),
        Column("passengers", Type.BIGINT, nullable=True),
        Column("distance", Type.DOUBLE),
        Column("pickup_longitude", Type.DOUBLE),
        Column("pickup_latitude", Type.DOUBLE),
        Column("payment", Type.TEXT),
        Column("fare", Type.DOUBLE),
        Column("tip", Type.DOUBLE, nullable=True),
        Column("total", Type.DOUBLE),
        Column("pickup_zone", Type.TEXT),
        Column("dropoff_zone", Type.TEXT, nullable=True),
    ),
    make_fields=_trips,
)

WORDS = (
    *("the", "and", "was", "a", "to", "of", "we", "it", "in", "very", "with", "for", "but", "not", "our"),
    *("room", "staff", "stay", "breakfast", "clean", "location", "station", "friendly", "quiet,", "small"),
    *("would", "recommend", "walking", "distance", "however,", "comfortable", "expensive,", "window"),
    *("morning", "reception", "arrived", "evening,", "neighbourhood", "excellent", "noisy", "again"),
    *("parking", "shower", "view", "street", "helpful,", "minutes", "booked", "night", "restaurant"),
    *('"deluxe"', '"free"', "café", "Zürich", "東京", "20€", "👍"),
)
SENTENCE_ENDS = (". ", ". ", ". ", "! ", ".\n", ".\n\n")
SENTENCES = 20_000


def _runs(pieces: pa.Array, lengths: Any, separator: str) -> pa.Array:
    """Join consecutive pieces: `lengths[i]` of them make value i."""
    offsets = pa.array(np.concatenate(([0], np.cumsum(lengths))), pa.int32())
    return pc.binary_join(pa.ListArray.from_arrays(offsets, pieces), separator)


def _phrases(random: np.random.Generator, shortest: int, longest: int, count: int) -> pa.Array:
    lengths = random.integers(shortest, longest + 1, count)
    return pc.utf8_capitalize(_runs(_pick(random, WORDS, lengths.sum()), lengths, " "))


def _reviews(random: np.random.Generator, first: int, count: int) -> list[Field]:
    sentences = _join(_phrases(random, 5, 22, SENTENCES), _pick(random, SENTENCE_ENDS, SENTENCES))
    lengths = 1 + random.geometric(1 / 12, count)
    bodies = _runs(sentences.take(random.integers(0, SENTENCES, lengths.sum())), lengths, "")
    return [
        _integers(np.arange(first, first + count) + 1),
        _timestamps(NEW_YEAR + random.integers(0, YEAR, count)),
        _integers(random.integers(1, 6, count)),
        _quoted(_phrases(random, 3, 9, count)),
        _quoted(pc.utf8_rtrim_whitespace(bodies)),
    ]


REVIEWS = Table(
    columns=(
        Column("review_id", Type.BIGINT),
        Column("written_at", Type.TIMESTAMP),
        Column("stars", Type.BIGINT),
        Column("title", Type.TEXT),
        Column("body", Type.TEXT),
    ),
    make_fields=_reviews,
    quoted_line_breaks=True,
)
