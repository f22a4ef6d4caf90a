"""schemas.py SCHEMAS EXCHANGES: checks what the tests' Contest API server heard and said against the published schemas."""

import json
import sys
from collections import Counter
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

schemas = {path.stem: json.loads(path.read_text()) for path in Path(sys.argv[1]).glob("*.json")}
registry = Registry().with_resources((schema["$id"], Resource.from_contents(schema)) for schema in schemas.values())


def check(name, value):
    Draft202012Validator(schemas[name], registry=registry).validate(value)


checked = Counter()
for line in set(Path(sys.argv[2]).read_text().splitlines()):
    exchange = json.loads(line)
    request, reply = exchange["request"], exchange["reply"]
    name = {"submissions": "submission", "contests/demo": "contest"}.get(exchange["endpoint"], exchange["endpoint"])
    check(name, reply)
    if request:
        # A request is a submission, without what the server assigns and with each file's data in place of its address.
        assigned = {key: reply[key] for key in ("id", "team_id", "time", "contest_time")}
        files = [file | {key: reply["files"][0][key] for key in ("href", "filename")} for file in request["files"]]
        check(name, request | assigned | {"files": files})
        assert set(request) <= set(schemas[name]["properties"]) - set(assigned), request
    checked[name] += 1
assert len(checked) == 9, checked
print("schemas: valid are", ", ".join(f"{count} of {name}" for name, count in sorted(checked.items())))
