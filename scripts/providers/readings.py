"""Reads out of an error what a value was held to. A reading is a guess until probes confirm it."""

import json
import random
import re
from functools import cache

from rstr import Xeger
from value_tests import (
    AzureId,
    Characters,
    Format,
    Items,
    Length,
    MultipleOf,
    Numbers,
    Pattern,
    Range,
    Test,
    Value,
    Words,
    compiled,
    number,
)

NUMBER = r"(-?\d+(?:\.\d+)?)"
ARN = "arn:aws:iam::123456789012:role/example"
UUID = "12345678-1234-4234-8234-123456789012"
AZURE_ID = f"/subscriptions/{UUID}/resourceGroups/a/providers/Microsoft.A/b/c"
# Longer values are not worth a probe.
MAX_PROBED = 70_000

DAY_TIME = r"[A-Za-z]{3}:\d\d?:\d\d"
URLS = ["https://example.com/a", "http://example.com/a"]

# How errors name a format, a test that takes at least all that the format does, and values to try.
FORMATS: list[tuple[str, Test, list[Value]]] = [
    ("invalid account ID value", Format("ArnAccount"), [ARN]),
    (r"is an invalid ARN: arn:|cannot be parsed as an ARN|be a valid ARN(,|$)|doesn't look like a valid ARN", Format("Arn"), [ARN, ARN.replace("123456789012", "123")]),
    (r"CIDR block; did you mean|valid (IPv[46] )?network CIDR", Format("Network"), ["10.0.0.0/16", "2001:db8::/56", "10.0.0.1/16"]),
    (r"invalid CIDR address|valid (IPv4 )?(CIDR|Value), got|Invalid CIDR Block Value|as a CIDR block", Format("Cidr"), ["10.0.0.0/16", "2001:db8::/56", "10.0.0.1/16", "10.0.0.1"]),
    (r"must start with IPV4 address and/or slash", Pattern(r"^(\d{1,3}\.){3}\d{1,3}(/\d\d?)?$", "an IPv4 address or range"), ["10.0.0.0/16"]),
    (r"valid IPv4 address(,|:| string)", Format("Ipv4"), ["10.0.0.1", "2001:db8::1", "10.0.0.0/16"]),
    (r'contain a valid IP, got|could not parse "?\w+"? to IP address', Format("Ip"), ["10.0.0.1", "2001:db8::1", "10.0.0.0/16"]),
    (r"(?<!or )an invalid JSON(?! or)|not valid JSON string|Could not unmarshal policy data", Format("Json"), ['{"a":1}', "{}"]),
    (r"contains an invalid JSON policy", Format("Json"), ['{"a":1}']),
    (r"to be a valid UUID", Pattern(r"^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$", "a UUID"), [UUID, UUID.replace("-", "")]),
    (r"like AWS Account ID|a valid AWS account ID", Pattern(r"^\d{12}$", "an account ID of 12 digits"), ["123456789012", "12345678901", "1234567890123"]),
    (r"like AWS Region|a valid AWS Region", Pattern(r"^[a-z]{2,4}(-[a-z]+)+-\d\d?$", "a region"), ["eu-west-1", "eu-west-1a"]),
    (r'RFC ?3339|parsing time .* as "2006-01-02T15', Pattern(r"^\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$", "an RFC 3339 time"), ["2030-01-02T03:04:05Z", "2030-01-02"]),
    (r"time: (invalid|missing unit in) duration", Pattern(r"^[-+]?(0|([\d.]+(ns|us|µs|μs|ms|s|m|h))+)$", "a duration such as 90s"), ["3600s", "5m", "24h", "7d", "60"]),
    (r"expected 'P' period mark", Pattern(r"^[-+]?P", "an ISO 8601 duration such as PT5M"), ["PT5M", "PT1H", "P1D", "P7D", "P30D", "PT30S"]),
    (r"to have a host|to have a url with schema", Pattern(r"^([A-Za-z][-+.A-Za-z0-9]*:)?//", "a URL"), [*URLS, "example.com/a"]),
    (r"expected [23]( or 3)? path segments", Pattern(r"/", "the URL of an item in a key vault"), ["https://a.vault.azure.net/keys/a/b", "https://a.vault.azure.net/secrets/a/b", "https://a.vault.azure.net/keys/a", "https://a.vault.azure.net/secrets/a", "https://a.vault.azure.net/certificates/a/b"]),
    (r"cannot parse Azure ID|No subscription ID found|number of path segments is not divisible", Pattern(r"^(/|\w+:)", "an Azure resource ID"), [AZURE_ID]),
    (r"must be (a valid S3 or )?HTTPS (or Amazon S3 )?URI", Pattern(r"^(https|s3)://", "an S3 or HTTPS URI"), ["s3://example/a"]),
    (r"valid IPv6 address", Pattern(":", "an IPv6 address"), ["2001:db8::1"]),
    (r"doesn't end with \"\.\"", Pattern(r"\.$", "a name that ends with a dot"), ["example.com."]),
    (r"(form|format(?: is:)?) '?HH'?:'?(MM|mm)'?:'?(SS|ss)", Pattern(r"\d\d?:\d\d:\d\d", "a time such as 01:30:00"), ["01:30:00"]),
    (r"must be a lower-cased string", Pattern(r"^[^A-Z]*$", "lower case"), ["abc", "aBc"]),
    (r"to be a base64 string|valid base64 value|must be base64-encoded", Pattern(r"^[A-Za-z0-9+/=\r\n]*$", "Base64"), ["YWJj"]),
    (r"IAM members must have one of the values", Pattern(r":|allUsers|allAuthenticatedUsers|project(Owner|Editor|Viewer|Reader|Writer)", "a member such as user:EMAIL"), ["user:a@example.com", "a@example.com", "allUsers"]),
    (r"cannot parse .* as (int|float)", Pattern(r"^[-+]?([\d.]|[Ii][Nn][Ff]|[Nn][Aa][Nn])", "a number"), ["1", "100", "-999999", "1999999999"]),
    (r'format of "?ddd:hh24:mi-ddd:hh24:mi', Pattern(f"^{DAY_TIME}-{DAY_TIME}$", "a window such as sun:03:00-sun:04:00"), ["sun:03:00-sun:04:00", "Sun:03:00-Sun:04:00"]),
    (r'format of "?hh24:mi-hh24:mi', Pattern(r"^\d\d?:\d\d-\d\d?:\d\d$", "a window such as 03:00-04:00"), ["03:00-04:00"]),
    (r"to not be an empty string|must not be empty|cannot be (an )?empty|to not be empty|cannot be blank", Length(min=1), []),
    (r"to be an empty string", Words(("",)), []),
    (r"must be a whole number|to be int(eger)?$|is not an integer", MultipleOf(1), []),
]  # fmt: skip


def words(listed: str) -> tuple[str, ...]:
    quoted = re.findall(r'"(?:[^"\\]|\\.)*"', listed)
    return tuple(map(json.loads, quoted) if listed.startswith('"') else listed.split())


def regex_in(message: str) -> str | None:
    if found := re.search(
        r'(?<!to not )match (?:the )?reg(?:ular expression|exp?) ("(?:[^"\\]|\\.)*")', message
    ):
        try:
            return str(json.loads(found[1]))
        except ValueError:
            return found[1][1:-1]
    found = re.search(
        r"must match regular expression '(.*)', got|of the pattern:? (\^\S*\$)\)$|must match (\^\S*\$)\)$",
        message,
    )
    return found and (found[1] or found[2] or found[3])


def azure_id(example: str) -> AzureId | None:
    segments = example.split("/")[1:]
    if (
        len(segments) % 2
        or "some-" in example
        or not re.match("/(subscriptions|providers)/", example)
    ):
        return None
    is_fixed = [at % 2 == 0 or segments[at - 1] == "providers" for at in range(len(segments))]
    shape = (segment if fixed else "*" for segment, fixed in zip(segments, is_fixed, strict=True))
    return AzureId("/" + "/".join(shape))


@cache
def read(message: str, is_number: bool) -> Test | None:
    def search(regex: str) -> re.Match[str] | None:
        return re.search(regex, message, re.DOTALL)

    if found := search(
        r"(?:to be one of|must be one of:|Valid [Vv]alues(?: are)?:) \[(.*?)\](?:, got|\W*$)"
    ):
        listed = words(found[1])
        return (
            Numbers(tuple(sorted(filter(None, map(number, listed)))) + (0,) * ("0" in listed))
            if is_number
            else Words(listed)
        )
    if found := search(
        r"length of \S+ to be in the range \((\d+) - (\d+)\)|length must be between (\d+) and (\d+), got"
    ):
        return Length(int(found[1] or found[3]), int(found[2] or found[4]))
    if found := search(r"(string|character count) (?:length )?must be at (least|most) (\d+), got"):
        return Length(int(found[3])) if found[2] == "least" else Length(0, int(found[3]))
    if found := search(
        rf"to be in the range \({NUMBER} - {NUMBER}\)|value must be between {NUMBER} and {NUMBER}, got"
    ):
        return Range(float(found[1] or found[3]), float(found[2] or found[4]))
    if found := search(rf"(?:to|value must) be at (least|most) \(?{NUMBER}\)?, got"):
        return Range(float(found[2])) if found[1] == "least" else Range(None, float(found[2]))
    if found := search(r"must (?:begin|start) with '?(\w+(?:-|://))'?(?:\)| and)"):
        return Pattern(f"^{found[1]}", f"what starts with {found[1]}")
    if found := search(r"to be divisible by (\d+)"):
        return MultipleOf(int(found[1]))
    if found := search(
        r"(?:requires|supports) (\d+) item (min|max)imum|must contain at (least|most) (\d+) elements"
    ):
        count = int(found[1] or found[4])
        return Items(count) if (found[2] or found[3]) in ["min", "least"] else Items(0, count)
    if found := search(r'to not contain any of ("(?:[^"\\]|\\.)*")'):
        refused = re.sub(r"[A-Za-z0-9]", "", json.loads(found[1]))
        return Characters(refused, refused, refused)
    if found := search(r"Expected a [\w ]+ ID that matched.*?> (\S+)"):
        return azure_id(found[1])
    for name, test, _ in FORMATS:
        if search(name):
            return test
    if (regex := regex_in(message)) and compiled(regex):
        is_list = re.fullmatch(r"\^\((?:\?:)?([-\w]+(?:\|[-\w]+)+)\)\$", regex)
        return Words(tuple(is_list[1].split("|"))) if is_list else Pattern(regex)
    return None


def other_case(test: Words) -> str | None:
    return next((it.swapcase() for it in test.words if it.swapcase() not in test.words), None)


def example_of(regex: str) -> list[Value]:
    try:
        return [Xeger(random.Random(0)).xeger(compiled(regex))]
    except (KeyError, ValueError, IndexError):
        return []


def witnesses(test: Test) -> list[Value]:
    """Values on either side of it."""
    listed = [value for _, own, values in FORMATS if own == test for value in values]
    match test:
        case _ if listed:
            return listed
        case Words(words):
            return [*filter(None, [*words[:1], other_case(test)])]
        case Numbers(numbers):
            return [max(numbers, default=0) + step for step in [0, 1]]
        case Length(low, high):
            lengths = [low - 1, low] + ([] if high is None else [high, high + 1])
            return ["a" * length for length in lengths if 0 <= length <= MAX_PROBED]
        case Items(low, high):
            counts = [low - 1, low] if high is None else [high, high + 1]
            return [tuple(f"a{at}" for at in range(count)) for count in counts if 0 <= count < 200]
        case Range(low, high):
            sides = [(low, -1), (high, 1)]
            return [
                edge + out
                for edge, step in sides
                if edge is not None and abs(edge) < 2**53
                for out in [0, step]
            ]
        case MultipleOf(step):
            return [step, step + 1] if step > 1 else [1]
        case Pattern(regex, str()):
            return [regex.removeprefix("^") + "0123456789abcdef0"]
        case Pattern(regex):
            return [
                it
                for it in example_of(regex)
                if str(it).isprintable() and len(str(it)) < MAX_PROBED
            ]
        case AzureId(shape):
            own = shape.replace("*", UUID, 1).replace("*", "example")
            return [own, f"{own}/others/a", f"{own.rsplit('/', 2)[0]}/others/a"]
    return []
