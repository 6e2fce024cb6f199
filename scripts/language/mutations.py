"""Slips in the blocks of a file that `terraform fmt` has laid out."""

import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

ARGUMENT = re.compile(r"(\s*)([\w-]+)\s*=\s*(.*)", re.DOTALL)
HEADER = re.compile(r'(\s*)([\w-]+)((?: "[^"]*")*) \{')
REFERENCE = re.compile(r'(?<![\w."/-])[a-z_]\w*(?:\.[a-z_][\w-]*)+')
LITERAL = re.compile(r'"[^"$\n]*"|\b(?:true|false|\d+)\b')
ODD_VALUES = ["null", '"text"', "7", "true", "[]", "{}", '["text"]', '""']
STRAYS = [
    "count = 1",
    "for_each = {}",
    "depends_on = []",
    'description = "Text."',
    "sensitive = true",
    'version = "1.0.0"',
    "provider = null.other",
    "lifecycle {}",
    "lifecycle {\nprevent_destroy = true\n}",
]


@dataclass
class Item:
    """An argument or a block, with all of its lines."""

    start: int
    end: int
    text: str


def items(lines: list[str]) -> Iterator[Item]:
    """Those within an argument's value are none."""
    at = 0
    while at < len(lines):
        depth = len(lines[at]) - len(lines[at].lstrip())
        inside = (
            it.startswith((" " * (depth + 1), *(" " * depth + end for end in "}])"))) or not it
            for it in lines[at + 1 :]
        )
        length = 1 + [*inside, False].index(False)
        text = "\n".join(lines[at : at + length]).rstrip()
        is_argument = ARGUMENT.match(text)
        if is_argument or HEADER.match(text):
            yield Item(at, at + text.count("\n") + 1, text)
        at += length if is_argument else 1


@dataclass
class Context:
    rng: random.Random
    item: Item
    # Of the whole file.
    others: list[Item]
    references: list[str]

    def match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        return self.rng.choice([it for it in [pattern.match(self.item.text)] if it])

    def with_value(self, change: Callable[[str], str]) -> str:
        indent, name, value = self.match(ARGUMENT).groups()
        return f"{indent}{name} = {change(value)}"

    def with_part(self, pattern: re.Pattern[str], change: Callable[[str], str]) -> str:
        def changed(value: str) -> str:
            found = self.rng.choice(list(pattern.finditer(value)))
            return value[: found.start()] + change(found[0]) + value[found.end() :]

        return self.with_value(changed)

    def with_inside(self, text: str) -> str:
        header = self.match(HEADER)
        return f"{header[0]}\n{text}\n{self.item.text[header.end() :]}"

    def misspelt(self, word: str) -> str:
        at = self.rng.randrange(len(word))
        return self.rng.choice(
            [word[:at] + word[at + 1 :] or "x", word[: at + 1] + word[at:], word + "s"]
        )


def rename(cx: Context) -> str:
    return re.sub(r"[\w-]+", lambda it: cx.misspelt(it[0]), cx.item.text, count=1)


def relabel(cx: Context) -> str:
    header = cx.match(HEADER)
    labels = re.findall(r'"([^"]+)"', header[3])
    at = cx.rng.randrange(len(labels) + 1)
    others = (
        [[], [cx.misspelt(labels[at])], [labels[at] + " x"]] if at < len(labels) else [["extra"]]
    )
    labels[at : at + 1] = cx.rng.choice(others)
    written = "".join(f' "{it}"' for it in labels)
    return f"{header[1]}{header[2]}{written} {{{cx.item.text[header.end() :]}"


def block_as_argument(cx: Context) -> str:
    header = cx.match(HEADER)
    return f"{header[1]}{header[2]} = {{{cx.item.text[header.end() :]}"


def bend(cx: Context, reference: str) -> str:
    words = reference.split(".")
    at = cx.rng.randrange(len(words))
    misspelt = ".".join([*words[:at], cx.misspelt(words[at]), *words[at + 1 :]])
    forms = [misspelt, ".".join(words[:-1]), f"{reference}.id", f"{reference}[0]", f'"{reference}"']
    return cx.rng.choice(forms)


Mutation: TypeAlias = Callable[[Context], str]

# Each raises `IndexError` where it does not apply.
MUTATIONS: dict[str, Mutation] = {
    "drop": lambda _: "",
    "repeat": lambda cx: f"{cx.item.text}\n{cx.item.text}",
    "rename": rename,
    "relabel": relabel,
    "block as argument": block_as_argument,
    "argument as block": lambda cx: f"{cx.match(ARGUMENT)[2]} {{}}",
    "copy in": lambda cx: cx.with_inside(cx.rng.choice(cx.others).text),
    "add": lambda cx: cx.with_inside(cx.rng.choice(STRAYS)),
    "literal to reference": lambda cx: cx.with_part(
        LITERAL, lambda _: cx.rng.choice(cx.references)
    ),
    "reference to literal": lambda cx: cx.with_part(REFERENCE, lambda _: cx.rng.choice(ODD_VALUES)),
    "other reference": lambda cx: cx.with_part(REFERENCE, lambda _: cx.rng.choice(cx.references)),
    "bend reference": lambda cx: cx.with_part(REFERENCE, lambda it: bend(cx, it)),
    "misspell literal": lambda cx: cx.with_part(
        LITERAL, lambda it: json.dumps(cx.misspelt(it.strip('"') or "x"))
    ),
    "other value": lambda cx: cx.with_value(lambda _: cx.rng.choice(ODD_VALUES)),
    "wrap": lambda cx: cx.with_value(
        cx.rng.choice(["[{}]", "try({}, null)", "true ? {} : null"]).format
    ),
}


@dataclass
class Mutant:
    mutation: str
    # The lines that `text` replaces, counted from 0.
    start: int
    end: int
    text: str

    def applied_to(self, original: str) -> str:
        lines = original.splitlines()
        return "\n".join([*lines[: self.start], self.text, *lines[self.end :], ""])


def mutate(rng: random.Random, text: str) -> Mutant | None:
    every = list(items(text.splitlines()))
    references = [*sorted(set(REFERENCE.findall(text))), "path.module"]
    for _ in range(50):
        name = rng.choice(list(MUTATIONS))
        try:
            item = rng.choice(every)
            return Mutant(
                name, item.start, item.end, MUTATIONS[name](Context(rng, item, every, references))
            )
        except IndexError:
            continue
    return None
