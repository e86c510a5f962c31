"""Seeded tables of made-up rows, each as typed values and as the CSV or JSON text that spells them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from job import Column, Type, nest

NEW_YEAR = 1_704_067_200  # 2024-01-01, in Unix seconds.
YEAR = 366 * 86_400
NOT_A_NUMBER = "n/a"


@dataclass(frozen=True)
class Field:
    """One column's values, and their spelling in the file."""

    values: pa.Array
    text: pa.Array
    omit_nulls: bool = False  # In JSON, leave the key out instead of writing null.


@dataclass(frozen=True)
class Span:
    """Consecutive rows of a dataset, and where its objects start and end."""

    first: int
    count: int
    rows_per_object: int
    total: int


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    make_fields: Callable[[np.random.Generator, int, int], Sequence[Field]]
    quoted_line_breaks: bool = False
    is_json: bool = False
    conflict: str | None = None  # A column of numbers whose very last value is not one.

    def with_conflict(self, name: str) -> Self:
        columns = (replace(each, type=Type.TEXT) if each.name == name else each for each in self.columns)
        return replace(self, columns=tuple(columns), conflict=name)

    def header(self) -> bytes:
        return b"" if self.is_json else (",".join(column.name for column in self.columns) + "\n").encode()

    def rows(self, span: Span) -> tuple[pa.Table, pa.Array]:
        """The values of these rows, and one record for each."""
        made = self.make_fields(np.random.default_rng(span.first), span.first, span.count)
        fields = {
            column: _conflicting(field, span) if column.name == self.conflict else field
            for column, field in zip(self.columns, made, strict=True)
        }
        values = pa.table({column.name: field.values for column, field in fields.items()})
        if self.is_json:
            records = _json_object(
                nest(fields, lambda column: _json_leaf(fields[column], span), _json_object)
            )
        else:
            records = _join(*(field.text.fill_null("") for field in fields.values()), separator=",")
        return values, _join(records, "\n")


def _join(*pieces: Any, separator: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*pieces, separator)


def _conflicting(field: Field, span: Span) -> Field:
    is_last = np.arange(span.first, span.first + span.count) == span.total - 1
    return _plain(pc.if_else(is_last, NOT_A_NUMBER, field.text))


def _json_leaf(field: Field, span: Span) -> pa.Array:
    """The text of each value, or null where its key is left out."""
    spelled = field.text.fill_null("null")
    if not field.omit_nulls:
        return spelled
    # Columns are ordered by first appearance, so whichever object is read first must show every key.
    starts_object = np.arange(span.first, span.first + span.count) % span.rows_per_object == 0
    return pc.if_else(starts_object, spelled, field.text)


def _json_object(members: dict[str, pa.Array]) -> pa.Array:
    """The first member must never be left out, since the others bring their own comma."""
    (first_key, first), *others = members.items()
    rest = (_join(f',"{key}":', text).fill_null("") for key, text in others)
    return _join(f'{{"{first_key}":', first, *rest, "}")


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

# Some writers escape what is not ASCII and some do not, so both spellings occur.
JSON_ESCAPES = {"\\": r"\\", '"': r"\"", "\n": r"\n", "é": r"\u00e9", "👍": r"\ud83d\udc4d"}
EVENT_NAMES = ("page_view", "click", "scroll", "search", "add_to_cart", "sign_in", "checkout", "purchase")
SECTIONS = ("hotels", "flights", "deals", "account/bookings", "guides/city-breaks", "help/articles")
REFERRERS = ("https://search.example/", "https://news.example/travel/weekend", "https://mail.example/inbox")
PLANS = ("free", "plus", "business", "enterprise")
COUNTRIES = ("US", "GB", "DE", "IN", "FR", "BR", "JP", "CA", "ES", "AU", "MX", "SE")
LOCALES = ("en-US", "en-GB", "de-DE", "fr-FR", "pt-BR", "ja-JP", "es-ES")
PEOPLE = tuple(
    f"{given} {family}"
    for family in ("Smith", "Patel", "Okafor", "Nguyen", "Rossi", "Kim", "O'Brien", "Novak", "Müller", "田中")
    for given in ("Anna", "James", "Priya", "Omar", "Mei", "Lucas", "Fatima", "Noah", "Elena", "José")
)
AGENTS = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0.0.0 Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
    "Mozilla/5.0 (X11; Linux x86_64; rv:127.0) Gecko/20100101 Firefox/127.0",
    "Travel/4.12.1 (Android 14; Pixel 8)",
)


def _json_strings(values: pa.Array, omit_nulls: bool = False) -> Field:
    text = values
    for character, escape in JSON_ESCAPES.items():
        text = pc.replace_substring(text, character, escape)
    return Field(values, _join('"', text, '"'), omit_nulls)


def _json_timestamps(milliseconds: Any) -> Field:
    values = pa.array(milliseconds, pa.timestamp("ms"))
    text = pc.replace_substring(values.cast(pa.string()), " ", "T")
    return Field(values.cast(pa.timestamp("us")), _join('"', text, '"'))


def _booleans(flags: Any) -> Field:
    values = pa.array(flags)
    return Field(values, values.cast(pa.string()))


def _hexadecimal(random: np.random.Generator, digits: int, count: int) -> pa.Array:
    return pa.array(
        np.frombuffer(random.bytes(digits // 2 * count).hex().encode(), f"S{digits}"), pa.string()
    )


def _events(random: np.random.Generator, first: int, count: int) -> list[Field]:
    def chance(share: float) -> Any:
        return random.random(count) < share

    def digits(low: int, high: int) -> pa.Array:
        return _integers(random.integers(low, high, count)).text

    numbers = np.arange(first, first + count)
    uuids = _join(*(_hexadecimal(random, length, count) for length in (8, 4, 4, 4, 12)), separator="-")
    urls = _join("https://www.example.com", _pick(random, SECTIONS, count), digits(1, 10**6), separator="/")
    comments = _join(_phrases(random, 3, 14, count), _pick(random, SENTENCE_ENDS, count))
    return [
        _integers(numbers + 5_000_000_000),
        _json_strings(uuids),
        _json_timestamps(NEW_YEAR * 1000 + numbers * 250 + random.integers(0, 5_000, count)),
        _json_strings(_pick(random, EVENT_NAMES, count)),
        _integers(random.integers(1, 20_000_000, count)),
        _json_strings(_pick(random, PEOPLE, count)),
        _json_strings(_pick(random, PLANS, count, missing=chance(0.1))),
        _booleans(chance(0.7)),
        _json_strings(urls),
        _json_strings(_pick(random, REFERRERS, count, missing=chance(0.4)), omit_nulls=True),
        _json_strings(_join("10", digits(0, 256), digits(0, 256), digits(1, 255), separator=".")),
        _json_strings(_pick(random, COUNTRIES, count)),
        _json_strings(_pick(random, LOCALES, count, missing=chance(0.05)), omit_nulls=True),
        _json_strings(_pick(random, AGENTS, count)),
        _integers(random.choice([360, 390, 768, 1366, 1920, 2560], count)),
        _integers(random.lognormal(6, 1.2, count).astype(np.int64)),
        _decimals(random.lognormal(3, 1, count), 2, missing=chance(0.3)),
        _json_strings(pc.if_else(chance(0.25), comments, None), omit_nulls=True),
    ]


EVENTS = Table(
    columns=(
        Column("event_id", Type.BIGINT),
        Column("request_id", Type.TEXT),
        Column("occurred_at", Type.TIMESTAMP),
        Column("event", Type.TEXT),
        Column("user_id", Type.BIGINT, parent="user"),
        Column("user_name", Type.TEXT, parent="user"),
        Column("user_plan", Type.TEXT, nullable=True, parent="user"),
        Column("user_verified", Type.BOOLEAN, parent="user"),
        Column("url", Type.TEXT),
        Column("referrer", Type.TEXT, nullable=True),
        Column("context_ip", Type.TEXT, parent="context"),
        Column("context_country", Type.TEXT, parent="context"),
        Column("context_locale", Type.TEXT, nullable=True, parent="context"),
        Column("context_agent", Type.TEXT, parent="context"),
        Column("context_screen_width", Type.BIGINT, parent="context"),
        Column("duration_ms", Type.BIGINT),
        Column("amount", Type.DOUBLE, nullable=True),
        Column("comment", Type.TEXT, nullable=True),
    ),
    make_fields=_events,
    is_json=True,
)
