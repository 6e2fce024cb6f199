"""Arguments that exclude or need each other. Each error of a provider gives away one such relation."""

import random
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from binaries import Diagnostic, Installed, message_of
from members import Members, Path, Text, prefixes

MAX_ROUNDS = 5
INDEX = re.compile(r'\[Value\((?:"(?:[^"\\]|\\.)*"|[^"])*?\)\]|\[[^][]{0,3}\]|\.\d+\b')


class Relation(NamedTuple):
    """If `when` is set, so many of `members` must be."""

    when: Path
    kind: Literal["AtMostOne", "AtLeastOne"]
    members: tuple[Path, ...]


def without_indices(message: str) -> str:
    return INDEX.sub("", message)


def path_of(written: str) -> Path:
    path: list[str] = []
    for name in written.strip().split("."):
        path = path[:-1] if name == "<" else [*path, name]
    return tuple(path)


def relations_in(error: Diagnostic, text: Text) -> Iterator[Relation]:
    message = without_indices(message_of(error))

    def paths(listed: str, *more: Path) -> tuple[Path, ...]:
        return tuple(sorted({*map(path_of, listed.split(",")), *more}))

    def counted(when: Path, members: tuple[Path, ...], is_exclusive: bool) -> Iterator[Relation]:
        yield Relation(when, "AtLeastOne", members)
        if is_exclusive:
            yield Relation(when, "AtMostOne", members)

    if found := re.search(
        r'"(\S+)"(?:: conflicts with | cannot be specified when ")([\w.]+)(?:$|" is specified)',
        message,
    ):
        yield Relation((), "AtMostOne", paths(f"{found[1]},{found[2]}"))
    elif found := re.search(r'"(\S+)": (only )?one of `(\S+)` (?:can|must) be specified', message):
        is_exclusive = error["summary"].startswith("Invalid combination") or bool(found[2])
        yield from counted(path_of(found[1])[:-1], paths(found[3]), is_exclusive)
    elif found := re.search(r'"(\S+)": all of `(\S+)` must be specified', message):
        when = path_of(found[1])
        yield from (Relation(when, "AtLeastOne", (it,)) for it in paths(found[2]) if it != when)
    elif found := re.search(r'"(\S+)" must be specified when "(\S+)" is specified', message):
        yield Relation(path_of(found[2]), "AtLeastOne", paths(found[1]))
    elif found := re.search(r"(Exactly|At least) one of these .* configured: \[(\S+)\]", message):
        yield from counted((), paths(found[2]), found[1] == "Exactly")
    elif found := re.search(r"cannot be configured together: \[(\S+)\]", message):
        yield Relation((), "AtMostOne", paths(found[1]))
    elif found := re.search(r"(only one\) of|At least one attribute out of) \[(\S+)\]", message):
        # These leave out the argument that they are about.
        relative = [it.split(".<")[0] for it in found[2].split(",") if ".<" in it]
        own = path_of(relative[0]) if relative else text.lines[error["range"]["start"]["line"] - 1]
        if own:
            yield from counted(own[:-1], paths(found[2], own), found[1].startswith("only"))


class Related:
    """A type, with the relations that are known of it."""

    def __init__(self, members: Members, relations: Iterable[Relation] = ()) -> None:
        self.members, self.relations = members, set(relations)

    def completed(self, paths: Iterable[Path]) -> set[Path]:
        """With the blocks around them, and what they alone need."""
        whole: set[Path] = set()
        pending = list(paths)
        while pending:
            path = pending.pop()
            if path not in whole and path in self.members:
                whole.add(path)
                pending += prefixes(path)
                pending += (
                    it.members[0]
                    for it in self.relations
                    if it.when == path and it.kind == "AtLeastOne" and len(it.members) == 1
                )
        return whole

    def agree(self, paths: set[Path]) -> bool:
        exclusive = (it.members for it in self.relations if it.kind == "AtMostOne")
        return all(len(paths.intersection(members)) < 2 for members in exclusive)

    def fitting(self, rng: random.Random, wanted: list[Path]) -> set[Path]:
        """As many of them as go together: an error in a block hides all others in it."""
        if not self.relations:
            return set(wanted)
        chosen: set[Path] = set()
        for path in rng.sample(wanted, len(wanted)):
            more = chosen | self.completed([path])
            chosen = more if self.agree(more) else chosen
        return chosen

    def trials(self, rng: random.Random, is_first: bool) -> Iterator[set[Path]]:
        every = self.members.probed
        top = [path for path in every if len(path) == 1]
        blocks = [path for path in every if self.members[path].type is None]
        wanted = [every, blocks, []] if is_first else [every] * 4 + [blocks] * 2
        for paths in [top] * 2 + [every] * (2 if blocks else 3) if is_first else [every]:
            half = set(rng.sample(paths, len(paths) // 2))
            wanted += [[it for it in paths if (it in half) == side] for side in [True, False]]
        return (self.fitting(rng, paths) for paths in wanted)

    def sides(self, relation: Relation) -> tuple[set[Path], set[Path]] | None:
        """What breaks the relation, and what keeps it."""
        known = [path for path in relation.members if path in self.members]
        if relation.when not in self.members or len(known) < (
            2 if relation.kind == "AtMostOne" else 1
        ):
            return None
        kept = self.completed([relation.when, known[0]])
        if relation.kind == "AtMostOne":
            return kept | self.completed([known[1]]), kept
        return self.completed([relation.when]) - set(known), kept


def ask(provider: Installed, trials: list[tuple[Related, set[Path]]]) -> list[set[Relation] | None]:
    texts = [it.members.write(at, dict.fromkeys(paths)) for at, (it, paths) in enumerate(trials)]
    answers = provider.survey([text.text for text in texts])
    return [
        None if errors is None else {it for error in errors for it in relations_in(error, text)}
        for text, errors in zip(texts, answers, strict=True)
    ]


def discover(provider: Installed, types: list[Related]) -> None:
    """Adds to each type the relations that `validate` confirms from both sides."""
    rng, pending = random.Random(0), types
    for number in range(MAX_ROUNDS):
        trials = [(it, paths) for it in pending for paths in it.trials(rng, number == 0)]
        before = [len(it.relations) for it in pending]
        for (it, _), found in zip(trials, ask(provider, trials), strict=True):
            it.relations |= found or set()
        pending = [
            it for it, count in zip(pending, before, strict=True) if len(it.relations) > count
        ]

    claims = [
        (it, relation, sides)
        for it in types
        for relation in sorted(it.relations)
        if (sides := it.sides(relation))
    ]
    answers = ask(provider, [(it, side) for it, _, sides in claims for side in sides])
    for it in types:
        it.relations = set()
    for (it, relation, _), broken, kept in zip(claims, answers[::2], answers[1::2], strict=True):
        if broken and relation in broken and kept is not None and relation not in kept:
            it.relations.add(relation)
