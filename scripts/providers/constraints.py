"""Finds out what a provider holds one argument to."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import readings
from binaries import Installed
from questions import Argument, ask
from value_tests import (
    AzureId,
    Characters,
    Items,
    Length,
    MultipleOf,
    Pattern,
    Range,
    Test,
    Value,
    Words,
)

JUNK = "Zq ~!x9"
LONG = "a" * 4200
PLAIN = "abcdefgh"
HUGE = 1_999_999_999
# Providers often take these to mean "not set", whatever else they ask.
BLANKS: list[Value] = ["", 0, -1, "0", "-1"]

# Errors in prose say nothing exact, so it takes probes to find the limits. That is only sound for a
# plain name, and not where other forms are allowed too.
ABOUT_NAMES = re.compile(
    r"characters?\b|alphanumeric|letters?\b|hyphens?\b|length|longer|too long", re.IGNORECASE
)
ABOUT_FORMS = re.compile(
    r"\b(arn|url|uri|ID|either|format|e\.g|prefix:|or (be|end in|an? (valid|empty)|the|start with \W))\b|arn:|[(|]\^|\*\.",
    re.IGNORECASE,
)
# A number that goes in steps, or in a unit that another argument names, has no simple range.
ABOUT_STEPS = re.compile(r"multiple|increment|divisible|power of|duration", re.IGNORECASE)
CHARACTERS = "-_. A1/:@!*#$~"
# Names start or end with these in ways of their own, as `*.example.com.` and `$Default` do.
AFFIXES = ".*$/@"


class Limit(NamedTuple):
    """A value that fails each of the tests is refused, unless it is one of the exceptions."""

    any_of: tuple[Test, ...]
    exceptions: tuple[str, ...] = ()


def with_character(place: str, character: str) -> str:
    forms = {
        "inside": "abc{}efgh",
        "first": "{}bcdefgh",
        "last": "abcdefg{}",
        "doubled": "abc{0}{0}fgh",
    }
    return forms[place].format(character)


class Inquiry:
    def __init__(self, argument: Argument) -> None:
        self.argument = argument
        self.answers = {
            value: None if messages is None else [it for it in messages if self.is_own(it)]
            for value, messages in argument.answers.items()
        }
        ty = argument.owner.members[argument.path].type
        self.is_list = not isinstance(ty, str)
        self.is_number = ty in ["number", ["list", "number"], ["set", "number"]]

    def is_own(self, message: str) -> bool:
        """A required argument beside it may have drawn the error."""
        named = re.match(
            r'(?:invalid value for |expected (?:length of |value of )?|")"?(\w+)', message
        )
        is_other = named and named[1] != self.argument.path[-1] and "KEY" not in message
        return not (
            named
            and is_other
            and any(path[-1:] == (named[1],) for path in self.argument.owner.members)
        )

    def read(self, message: str) -> Test | None:
        return readings.read(message, self.is_number)

    def errors(self) -> Iterator[tuple[Value, list[str]]]:
        """For each value, about itself and not about the list that it had to be put in."""
        for value, messages in self.answers.items():
            if messages is not None:
                is_list = isinstance(value, tuple)
                own = [it for it in messages if isinstance(self.read(it), Items) == is_list]
                if own or is_list or not messages:
                    yield value, own

    def accepts(self, value: Value) -> bool:
        return self.answers.get(value) == []

    def refuses(self, value: Value) -> bool:
        return bool(self.answers.get(value))

    def prose(self) -> set[str]:
        return {it for _, messages in self.errors() for it in messages if self.read(it) is None}

    def is_name(self) -> bool:
        prose = [re.sub(r'^"\w+"|VALUE', "", it) for it in self.prose()]
        is_simple = all(
            isinstance(test, Length | Characters | None)
            or (isinstance(test, Pattern) and not test.noun and "|" not in test.regex)
            for test in self.tests()
        )
        return (
            is_simple
            and any(map(ABOUT_NAMES.search, prose))
            and not any(map(ABOUT_FORMS.search, prose))
        )

    def is_spelt_in_prose(self) -> bool:
        """A pattern may take a character in one place alone, which probes would miss."""
        return self.is_name() and not any(isinstance(test, Pattern) for test in self.tests())

    def tests(self) -> set[Test | None]:
        return {self.read(it) for _, messages in self.errors() for it in messages}

    def has_qualified_form(self) -> bool:
        """As a Google project has in `example.com:name`, which no single character reveals."""
        return self.accepts(with_character("inside", ":")) and self.refuses(
            with_character("inside", ".")
        )

    def numbers_in_prose(self) -> list[int]:
        """Of the first answers only, as later ones would add their own."""
        first = [self.answers.get(value) or [] for value in self.screen()]
        prose = " ".join(it for messages in first for it in messages if self.read(it) is None)
        found = set(
            map(
                int,
                re.findall(
                    r"(?<![\w.])\d+(?!\.\d)",
                    re.sub(r"-?1?9{6,}|0-9|https?://\S+|,(?=\d{3})", "", prose),
                ),
            )
        )
        return sorted(found | ({1, 65535} if "port" in prose else set())) if len(found) <= 6 else []

    def screen(self) -> list[Value]:
        values: list[Value] = [-999_999, HUGE, 1.5] if self.is_number else [JUNK, "", LONG]
        return values + ([()] if self.is_list else [])

    def questions(self) -> list[Value]:
        """All that is worth asking, given the answers so far."""
        values = self.screen()
        tests = self.tests()
        for test in sorted((it for it in tests if it is not None), key=lambda it: repr(it)):
            found = readings.witnesses(test)
            is_text = not self.is_number and isinstance(test, Range | MultipleOf)
            values += [f"{it:.15g}" if is_text else it for it in found]
        if self.is_number:
            values += [0, -1] if tests - {MultipleOf(1)} else []
            return values + [it + step for it in self.numbers_in_prose() for step in [-1, 0, 1]]
        if any(
            not isinstance(test, Words | AzureId | Items) and test != Length(min=1)
            for test in tests
        ):
            values += [PLAIN, readings.ARN, "*"]
        if self.is_name():
            lengths = {1, 2} | {it + step for it in self.numbers_in_prose() for step in [-1, 0, 1]}
            values += ["a" * length for length in sorted(lengths) if 0 < length < len(LONG)]
            values += (
                self.spellings()
                if self.is_spelt_in_prose() and self.accepts(PLAIN) and self.refuses(JUNK)
                else []
            )
        return values

    def spellings(self) -> list[Value]:
        values: list[Value] = [with_character("inside", it) for it in CHARACTERS]
        taken = [it for it in "-_. A1" if self.accepts(with_character("inside", it))]
        values += [with_character("first", it) for it in taken]
        values += [with_character("last", it) for it in taken if it not in "A1"]
        return values + [with_character("doubled", it) for it in taken if it == "-"]

    def stated(self) -> Iterator[tuple[Test, ...]]:
        """All errors of one value may be alternatives, so only a value that fails them all is refused."""
        found = set()
        for value, messages in self.errors():
            tests = [self.with_case(test) for test in map(self.read, messages) if test is not None]
            if tests and len(tests) == len(messages) and not any(it.passes(value) for it in tests):
                found.add(frozenset(tests))
        smallest = (it for it in found if not any(other < it for other in found))
        return (tuple(sorted(it, key=repr)) for it in smallest)

    def with_case(self, test: Test) -> Test:
        if isinstance(test, Words) and (other := readings.other_case(test)):
            return replace(test, any_case=not self.refuses(other))
        return test

    def edges(
        self, tried: dict[int, Value], ends: tuple[Value, Value]
    ) -> tuple[int | None, int | None]:
        """The least and the most that are taken, where the next and the far end are not."""
        taken = [amount for amount, value in tried.items() if self.accepts(value)]
        low, high = (
            edge
            if edge is not None
            and edge + step in tried
            and self.refuses(tried[edge + step])
            and self.refuses(end)
            else None
            for edge, step, end in [
                (min(taken, default=None), -1, ends[0]),
                (max(taken, default=None), 1, ends[1]),
            ]
        )
        return low, high

    def measured(self) -> Iterator[Test]:
        answers = self.answers
        if self.is_number and self.prose():
            whole: dict[int, Value] = {
                int(it): it for it in answers if isinstance(it, int | float) and it % 1 == 0
            }
            low, high = self.edges(whole, (-999_999, HUGE))
            if (
                self.refuses(1.5)
                and (low, high) != (None, None)
                and not any(map(ABOUT_STEPS.search, self.prose()))
            ):
                yield Range(low, high)
        elif self.is_name() and not self.has_qualified_form():
            runs: dict[int, Value] = {
                len(it): it for it in answers if isinstance(it, str) and not it.strip("a")
            }
            low, high = self.edges(runs, ("a" if self.accepts("") else "", LONG))
            if (low or high) and (high is None or high > 2):
                yield Length(low or 0, high)
            if (
                self.is_spelt_in_prose()
                and self.accepts(PLAIN)
                and (refused := self.refused_characters()) != Characters()
            ):
                yield refused
        elif self.refuses("") and not any(self.stated()):
            yield Length(min=1)

    def refused_characters(self) -> Characters:
        def refused(place: str) -> str:
            return "".join(it for it in CHARACTERS if self.refuses(with_character(place, it)))

        anywhere = "".join(it for it in refused("inside") if it not in AFFIXES)
        return Characters(
            refused("inside"),
            anywhere + refused("first"),
            anywhere + refused("last"),
            refused("doubled"),
        )

    def confirmed(self, tests: tuple[Test, ...]) -> Limit | None:
        """Unless the provider takes a value that fails them, or none at all."""
        is_list = isinstance(tests[0], Items)
        taken = [
            it
            for it, messages in self.errors()
            if not messages and isinstance(it, tuple) == is_list
        ]
        odd = [it for it in taken if not any(test.passes(it) for test in tests)]
        # It may have a way of its own for an ARN, which the one that was tried did not satisfy.
        knows_arns = any(
            re.search(r"\b(arn|ARN)\b", it) for it in self.answers.get(readings.ARN) or []
        )
        if len(odd) == len(taken) or any(it not in BLANKS for it in odd):
            return None
        if knows_arns and not any(test.passes(readings.ARN) for test in tests):
            return None
        return Limit(tests, tuple(sorted({it if isinstance(it, str) else f"{it:g}" for it in odd})))

    def limits(self) -> list[Limit]:
        candidates = {*self.stated(), *((test,) for test in self.measured())}
        return sorted(filter(None, map(self.confirmed, candidates)), key=repr)


def is_probed(argument: Argument) -> bool:
    ty = argument.owner.members[argument.path].type
    return any(ty in [leaf, ["list", leaf], ["set", leaf]] for leaf in ["string", "number"])


def open_questions(arguments: list[Argument]) -> list[tuple[Argument, Value]]:
    return [
        (argument, value)
        for argument in arguments
        for value in dict.fromkeys(Inquiry(argument).questions())
        if value not in argument.answers
    ]


def investigate(provider: Installed, arguments: list[Argument]) -> None:
    while questions := open_questions(arguments):
        ask(provider, questions)
        arguments = list(dict.fromkeys(argument for argument, _ in questions))
