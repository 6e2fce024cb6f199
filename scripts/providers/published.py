"""Joins a provider's types to the cloud's descriptions, and takes from those what the cloud refuses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from constraints import Limit
from descriptions import Described, Field, squeezed
from members import Members, Path
from value_tests import Length, Pattern, Range, Test, Words, compiled

# Where a provider's name for a service is not the cloud's. EC2 mostly goes without any.
SERVICES = {
    "": ["ec2"], "vpc": ["ec2"], "ebs": ["ec2"], "db": ["rds"], "acm": ["certificatemanager"],
    "lb": ["elasticloadbalancingv2"], "alb": ["elasticloadbalancingv2"], "cloudwatchlog": ["logs"],
    "cloudwatchevent": ["events"], "sfn": ["stepfunctions"], "ssoadmin": ["sso"], "mq": ["amazonmq"],
    "cognito": ["cognitoidp"], "msk": ["kafka"], "dx": ["directconnect"], "kms": ["cloudkms"],
    "appautoscaling": ["applicationautoscaling"], "kinesisfirehose": ["firehose"], "sql": ["sqladmin"],
    "cloudrunv2": ["run"], "opensearch": ["opensearchservice"],
}  # fmt: skip

# What Unicode classes hold of ASCII. They are taken to hold all else.
UNICODE_CLASSES = {
    "L": "A-Za-z", "Lu": "A-Z", "Ll": "a-z", "N": "0-9", "Nd": "0-9", "M": "", "Z": " ", "Zs": " ",
    "P": r"!-#%-*,-/:;?@\[-\]_{}", "S": r"$+<=>\^`|~", "Alnum": "0-9A-Za-z", "Alpha": "A-Za-z",
    "Digit": "0-9", "Print": " -~", "Graph": "!-~", "ASCII": r"\x00-\x7f",
}  # fmt: skip
PLAIN = r"(?:[^()\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])"
LOOK_AROUND = re.compile(rf"\(\?<?[=!](?:{PLAIN}|\({PLAIN}*\))*\)")
NOT_ASCII = "\x80-\U0010ffff"


class Catalogue:
    def __init__(self, things: Iterable[Described]) -> None:
        self.things: dict[tuple[str, str], list[Described]] = defaultdict(list)
        for thing in things:
            for service in thing.services:
                self.things[service, thing.noun].append(thing)

    def find(self, type_name: str) -> list[Described]:
        """`aws_iam_role` is a `role` of `iam`, and `aws_backup_vault` a `backupvault` of `backup`."""
        words = type_name.split("_")[1:]
        for cut in range(len(words), -1, -1):
            prefix, rest = "".join(words[:cut]), "".join(words[cut:])
            for noun in [rest, "".join(words[max(cut - 1, 0) :])]:
                services = [prefix, *SERVICES.get(prefix, [])]
                if found := [
                    it for service in services for it in self.things.get((service, noun), [])
                ]:
                    return found
        return []


def singular(name: str) -> str:
    return re.sub("ies$", "y", name).removesuffix("s")


def member_for(name: str, noun: str, owner: Field, depth: int = 2) -> Field | None:
    by_name = {singular(squeezed(key)): make for key, make in owner.members.items()}
    own = singular(squeezed(name))
    for key in [own, noun + own, own + "name", own + "list"]:
        if key in by_name:
            return by_name[key]()
    # Many operations wrap all that they take, and prefix a name with a part of their noun.
    tails = [
        make
        for key, make in by_name.items()
        if key.endswith(own) and noun.endswith(key.removesuffix(own))
    ]
    wrappers = [
        make()
        for key, make in by_name.items()
        if depth and key in [noun, noun + "input", noun + "config"]
    ]
    return (
        tails[0]()
        if tails
        else next((member_for(name, noun, it, depth - 1) for it in wrappers), None)
    )


def fields(members: Members, thing: Described) -> dict[Path, Field]:
    found: dict[Path, Field] = {(): thing.body()}
    for path in members.probed:
        if owner := found.get(path[:-1]):
            noun = squeezed(path[-2]) if len(path) > 1 else thing.noun
            if field := member_for(path[-1], noun, owner):
                found[path] = field
    return found


def portable(regex: str, is_whole: bool) -> str | None:
    """In the syntax that tfsift reads."""

    def widened(found: re.Match[str]) -> str:
        members = re.sub(
            r"\\p\{(\w+)\}", lambda it: UNICODE_CLASSES.get(it[1], it[0]) + NOT_ASCII, found[0]
        )
        return members if found[0].startswith("[") else f"[{members}]"

    # Without what it looks ahead for, it takes more, and so refuses nothing wrongly.
    regex = LOOK_AROUND.sub("", regex)
    regex = re.sub(r"\[(?:[^\]\\]|\\.)*\]|\\p\{\w+\}", widened, regex)
    has_no_equal = re.search(r"\(\?<?[=!]|\\[1-9pPZ]|\\u[Dd][89A-Fa-f]|&&|[*+?}]\+", regex)
    if (
        has_no_equal
        or not compiled(regex)
        or re.fullmatch(r"\^?(\(\?s\))?(\.|\[\\[sS]\\[sS]\])[*+]\$?", regex)
    ):
        return None
    is_anchored = regex.startswith("^") or regex.endswith("$")
    return regex if is_anchored or not is_whole else f"^(?:{regex})$"


def limits(described: list[Field], is_number: bool) -> Iterator[Limit]:
    """Where descriptions differ, the more generous holds. Providers send no blank values."""
    alike = [it for it in described if it.type == ("number" if is_number else "string")]
    low = min((it.min for it in alike if it.min is not None), default=None)
    high = max((it.max for it in alike if it.max is not None), default=None)
    if is_number:
        if (low, high) != (None, None):
            yield Limit((Range(low, high),), ("-1", "0"))
    elif words := sorted({word for it in alike for word in it.words}):
        yield Limit((Words(tuple(words), any_case=True),), ("",))
    else:
        if high or (low or 0) > 1:
            yield Limit((Length(int(low or 0), None if high is None else int(high)),), ("",))
        regexes = sorted({portable(it.regex, it.is_regex_whole) or "" for it in alike if it.regex})
        patterns: tuple[Test, ...] = tuple(map(Pattern, regexes))
        if regexes and all(regexes):
            yield Limit(patterns, ("",))
