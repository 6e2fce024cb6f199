"""Which arguments refer to another resource, and by what: its ARN, its name or its ID."""

import re
from collections.abc import Collection, Iterator

from constraints import Limit
from descriptions import Field
from published import singular
from value_tests import AzureId, Format, Pattern, Test

FORMS = {"arn": "Arn", "name": "Name", "id": "Id", "identifier": "Name"}
# These say what part a resource plays, whatever its type.
PARTS = {"destination", "endpoint", "principal", "resource", "source", "target"}


def referred_type(
    owner: str, argument: str, types: Collection[str], nouns: dict[str, str]
) -> tuple[str, str] | None:
    """`aws_subnet` for `target_subnet_ids`, and `aws_glue_job` for `job_name` in another type of Glue.

    With it comes the noun by which the argument calls it.
    """
    provider, *own = owner.split("_")
    *words, last = singular(argument).split("_")
    is_bare = last not in FORMS
    words += [last] * is_bare
    scopes = ["_".join([provider, *own[:length]]) for length in range(len(own) - 1, -1, -1)]
    for start in range(1 if is_bare else len(words)):
        noun = "_".join(words[start:])
        candidates = [*(f"{scope}_{noun}" for scope in scopes), nouns.get(noun, "")]
        is_of_service = candidates[-1].startswith(f"{provider}_{own[0]}_")
        for candidate in reversed(candidates) if is_of_service else candidates:
            if candidate in types and noun not in PARTS:
                return candidate, noun
    return None


def only_takes(limits: list[Limit]) -> Iterator[str]:
    def form(test: Test) -> str | None:
        match test:
            case Format("Arn"):
                return "Arn"
            case Pattern(regex) if re.match(r"\^(\(\?:)?arn:(?:[^|()]|\([^()]*\))*\)?\$$", regex):
                return "Arn"
            case AzureId() | Pattern(_, "an Azure resource ID"):
                return "Id"
        return None

    for limit in limits:
        if len(forms := set(map(form, limit.any_of))) == 1:
            yield from filter(None, forms)


def wanted_form(
    argument: str,
    limits: list[Limit],
    described: list[Field],
    referred: str | None,
    with_ids: Collection[str],
) -> str | None:
    """The types `with_ids` have an ID which is neither their name nor their ARN."""
    if sure := next(only_takes(limits), None):
        return sure
    told = " ".join(f"{it.text[:400]} {it.regex or ''}" for it in described)
    takes_arn = re.search(r"\b(ARNs?|arn)\b|Amazon Resource Name", told)
    takes_other = re.search(
        r"\b(name|ID|alias),? or\b|\bor (the )?(\w+ )?(name|ID|alias)\b|\)\?", told, re.IGNORECASE
    )
    match singular(argument).rpartition("_")[2]:
        case "arn" if not takes_other:
            return "Arn"
        case "identifier" if referred in with_ids:
            return None
        case "name" | "identifier" if referred and not takes_arn and not takes_other:
            return "Name"
        case "id" if referred in with_ids and not takes_arn and not takes_other:
            return "Id"
    # `role` is `RoleName` to the cloud.
    refuses_colons = any(
        it.regex and not re.search(r":|(?<!\\)\.[*+{]|\\[Spux]|\[\^|[ !]-", it.regex)
        for it in described
    )
    return "NoArn" if refuses_colons else None
