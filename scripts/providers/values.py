"""What one release of a provider refuses of values, from a record of its answers."""

import gzip
import json
import pickle
import sys
from dataclasses import dataclass, field
from pathlib import Path as FilePath

import binaries
import constraints
import relations
from members import Members, Path
from questions import Answers, Argument
from relations import Related, Relation
from schema import KEYWORDS, Provider

# A few types of wafv2 and quicksight have megabytes, and each probe of one takes seconds.
MAX_SCHEMA_BYTES = 400_000


@dataclass
class Record:
    """By keyword and type."""

    relations: dict[tuple[str, str], set[Relation]] = field(default_factory=dict)
    answers: dict[tuple[str, str, Path], Answers] = field(default_factory=dict)


def probed(
    name: str, version: str, schema: Provider, cache: FilePath
) -> tuple[list[Related], list[Argument]]:
    """Asks only what the record in `cache` does not answer."""
    file = cache / f"{name}-{version}.answers.gz"
    record: Record = pickle.loads(gzip.decompress(file.read_bytes())) if file.exists() else Record()
    types = {
        (keyword, ty): Related(
            Members(keyword, ty, each["block"]), record.relations.get((keyword, ty), [])
        )
        for kind, keyword in KEYWORDS.items()
        for ty, each in schema.get(kind, {}).items()
        if len(json.dumps(each)) <= MAX_SCHEMA_BYTES
    }
    every = (
        Argument(related, path, record.answers.setdefault((*key, path), {}))
        for key, related in types.items()
        for path in related.members.probed
    )
    arguments = list(filter(constraints.is_probed, every))
    if constraints.open_questions(arguments):
        print(f"probing {name}-{version}", file=sys.stderr)
        with binaries.installed(name, version, cache) as provider:
            try:
                if not record.relations:
                    relations.discover(provider, list(types.values()))
                    record.relations = {key: related.relations for key, related in types.items()}
                constraints.investigate(provider, arguments)
            finally:
                file.write_bytes(gzip.compress(pickle.dumps(record), 1))
    return list(types.values()), arguments
