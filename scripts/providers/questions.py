"""Asks a provider what it says of values for arguments, with many arguments in each configuration."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TypeAlias

from binaries import Diagnostic, Installed, message_of
from members import FILLER, Path, Text
from relations import Related, relations_in, without_indices
from value_tests import Value

# The errors, without the argument's name and its value. `None` if there was no telling.
Answer: TypeAlias = list[str] | None
Answers: TypeAlias = dict[Value, Answer]

# What is about the configuration around a value.
BESIDE_THE_POINT = re.compile(
    r"Missing required|Invalid Block|Attribute Combination|Invalid or unknown key"
)


@dataclass(eq=False)
class Argument:
    owner: Related
    path: Path
    answers: Answers = field(default_factory=dict)
    # Whether errors that name no argument can only be told to be its own if it is asked alone.
    is_loner: bool = False

    def written(self, value: Value) -> str:
        text = json.dumps(value, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{")
        if isinstance(value, str) and len(value) > 40 and not value.strip("a"):
            # Terraform is slow to read a long literal.
            text = f'replace(format("%{len(value)}s", ""), " ", "a")'
        is_element = not isinstance(self.owner.members[self.path].type, str)
        return f"[{text}]" if is_element and not isinstance(value, tuple) else text

    def is_elusive(self) -> bool:
        return self.owner.members[self.path].is_elusive


@dataclass
class Trial:
    owner: Related
    present: set[Path] = field(default_factory=set)
    asked: dict[Path, tuple[Argument, Value]] = field(default_factory=dict)

    def take(self, argument: Argument, value: Value, needed: set[Path]) -> bool:
        if argument.path in self.asked or not self.owner.agree(self.present | needed):
            return False
        # A fraction for a whole number may keep a provider from reading the other arguments.
        if any(is_fraction(other) != is_fraction(value) for _, other in self.asked.values()):
            return False
        rivals = (other for other, _ in self.asked.values() if other.is_elusive())
        if argument.is_elusive() and any(argument.is_loner or other.is_loner for other in rivals):
            return False
        self.present |= needed
        self.asked[argument.path] = (argument, value)
        return True

    def text(self, label: int) -> Text:
        values = {path: argument.written(value) for path, (argument, value) in self.asked.items()}
        return self.owner.members.write(label, dict.fromkeys(self.present) | values)

    def record(self, text: Text, errors: list[Diagnostic] | None) -> None:
        found: dict[Path | None, list[str]] = defaultdict(list)
        for error in errors or []:
            message = message_of(error)
            is_about_value = not BESIDE_THE_POINT.search(message) and not any(
                relations_in(error, text)
            )
            if is_about_value and FILLER not in re.sub(r"Value\(.*\)", "", message):
                found[self.culprit(text, error)].append(message)
        suspects = [path for path, (it, _) in self.asked.items() if it.is_elusive()]
        for path, (argument, value) in self.asked.items():
            unnamed = found[None] if path in suspects else []
            if unnamed and len(suspects) > 1:
                argument.is_loner = True
            elif errors is None:
                argument.answers[value] = None
            else:
                own = {generalised(it, path, value) for it in found[path] + unnamed}
                argument.answers[value] = sorted(own)

    def culprit(self, text: Text, error: Diagnostic) -> Path | None:
        members = self.owner.members
        at = text.lines[error["range"]["start"]["line"] - 1]
        if members[at].type is not None and not members[at].is_elusive:
            return at
        words = re.findall(r"\b\w+(?:\.\w+)+", without_indices(message_of(error)))
        return next((path for it in words if (path := tuple(it.split("."))) in members), None)


def is_fraction(value: Value) -> bool:
    return isinstance(value, float) and not value.is_integer()


def generalised(message: str, path: Path, value: Value) -> str:
    message = message.partition("\n\nHowever this value")[0]
    if isinstance(value, str) and len(value) > 6:
        message = (
            re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "VALUE", message)
            if len(value) < 99
            else message.replace(value, "VALUE")
        )
    index = r"(?:\.\d+|\[\d+\]|\[Value\(.*?\)\])?"
    return (
        re.sub(rf"\b{(index + r'[.]').join(path)}\b{index}", "KEY", message, count=1)
        if len(path) > 1 or "_" in path[0]
        else message
    )


def ask(provider: Installed, questions: list[tuple[Argument, Value]]) -> None:
    """Writes the answers into the arguments."""
    while questions := [(it, value) for it, value in questions if value not in it.answers]:
        by_type: dict[Related, list[Trial]] = defaultdict(list)
        for argument, value in questions:
            trials, needed = by_type[argument.owner], argument.owner.completed([argument.path])
            if not any(trial.take(argument, value, needed) for trial in trials):
                trials.append(Trial(argument.owner))
                if not trials[-1].take(argument, value, needed):
                    argument.answers[value] = None
        every = [trial for trials in by_type.values() for trial in trials]
        texts = [trial.text(at) for at, trial in enumerate(every)]
        answers = provider.survey([text.text for text in texts])
        for trial, text, errors in zip(every, texts, answers, strict=True):
            trial.record(text, errors)
