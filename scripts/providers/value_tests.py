"""What a value may be held to. Each is a `Test` of src/providers/values/test.rs, which has the details."""

import ipaddress
import json
import re
import warnings
from dataclasses import asdict, dataclass
from functools import cache
from typing import Literal, TypeAlias

Value: TypeAlias = str | int | float | tuple[str, ...]

POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "digit": "0-9",
    "lower": "a-z",
    "upper": "A-Z",
    "print": " -~",
    "graph": "!-~",
    "space": r"\s",
    "word": r"\w",
    "xdigit": "0-9A-Fa-f",
}


@cache
def compiled(regex: str) -> re.Pattern[str] | None:
    for name, members in POSIX_CLASSES.items():
        regex = regex.replace(f"[:{name}:]", members)
    try:
        with warnings.catch_warnings(action="error"):
            return re.compile(regex.replace(r"\z", r"\Z"), re.ASCII)
    except (re.error, FutureWarning):
        return None


def number(value: Value) -> float | None:
    if isinstance(value, str):
        return float(value) if re.fullmatch(r"-?\d+(\.\d+)?", value) else None
    return None if isinstance(value, tuple) else value


def is_between(amount: float, low: float | None, high: float | None) -> bool:
    return (low is None or low <= amount) and (high is None or amount <= high)


@dataclass(frozen=True)
class Words:
    words: tuple[str, ...]
    any_case: bool = False

    def passes(self, value: Value) -> bool:
        fold = str.lower if self.any_case else str
        return fold(str(value)) in map(fold, self.words)


@dataclass(frozen=True)
class Numbers:
    numbers: tuple[float, ...]

    def passes(self, value: Value) -> bool:
        return number(value) in (None, *self.numbers)


@dataclass(frozen=True)
class Length:
    min: int = 0
    max: int | None = None
    # How many characters the provider adds, which `max` leaves room for.
    suffix: int = 0

    def passes(self, value: Value) -> bool:
        return is_between(len(str(value)), self.min, self.max)


@dataclass(frozen=True)
class Items:
    min: int = 0
    max: int | None = None

    def passes(self, value: Value) -> bool:
        return is_between(len(value) if isinstance(value, tuple) else 1, self.min, self.max)


@dataclass(frozen=True)
class Range:
    min: float | None = None
    max: float | None = None

    def passes(self, value: Value) -> bool:
        return (amount := number(value)) is None or is_between(amount, self.min, self.max)


@dataclass(frozen=True)
class MultipleOf:
    step: int

    def passes(self, value: Value) -> bool:
        return (number(value) or 0) % self.step == 0


@dataclass(frozen=True)
class Pattern:
    regex: str
    # What it describes, as in "a UUID".
    noun: str | None = None

    def passes(self, value: Value) -> bool:
        pattern = compiled(self.regex)
        return pattern is None or pattern.search(str(value)) is not None


@dataclass(frozen=True)
class Characters:
    """Those that it refuses. `A` stands for all capitals, and `1` for all digits."""

    inside: str = ""
    first: str = ""
    last: str = ""
    doubled: str = ""

    def passes(self, value: Value) -> bool:
        text = re.sub(r"\d", "1", re.sub("[A-Z]", "A", str(value)))
        parts = [(text[1:-1], self.inside), (text[:1], self.first), (text[-1:], self.last)]
        is_doubled = any(it * 2 in text for it in self.doubled)
        return not is_doubled and not any(set(part) & set(refused) for part, refused in parts)


@dataclass(frozen=True)
class Format:
    name: Literal["Arn", "ArnAccount", "Cidr", "Network", "Ip", "Ipv4", "Json", "Schedule"]

    def passes(self, value: Value) -> bool:
        text = str(value)
        try:
            match self.name:
                case "Arn":
                    return text.startswith("arn:") and text.count(":") >= 5
                case "ArnAccount":
                    return not re.match(r"arn:([^:]*:){3}\d{1,11}:", text)
                case "Cidr" | "Network":
                    ipaddress.ip_network(text, strict=self.name == "Network")
                    return "/" in text
                case "Ip" | "Ipv4":
                    return ipaddress.ip_address(text).version == 4 or self.name == "Ip"
                case "Json":
                    json.loads(text)
        except ValueError:
            return False
        return True


@dataclass(frozen=True)
class AzureId:
    # The segments that are the same in every such ID, and `*` for the others.
    shape: str

    def passes(self, value: Value) -> bool:
        regex = re.escape(self.shape).replace(r"\*", "[^/]+")
        return re.fullmatch(regex, str(value), re.IGNORECASE) is not None


@dataclass(frozen=True)
class InstanceTypes:
    names: tuple[str, ...]

    def passes(self, value: Value) -> bool:
        return value in self.names


@dataclass(frozen=True)
class Retired:
    # Each with the day since which it is refused, and its successor.
    runtimes: tuple[tuple[str, str, str], ...]

    def passes(self, value: Value) -> bool:
        return all(value != name for name, _, _ in self.runtimes)


Test: TypeAlias = (
    InstanceTypes
    | Retired
    | Words
    | Numbers
    | Length
    | Items
    | Range
    | MultipleOf
    | Pattern
    | Characters
    | Format
    | AzureId
)


def serialised(test: Test) -> dict[str, object]:
    return {type(test).__name__: test.name if isinstance(test, Format) else asdict(test)}
