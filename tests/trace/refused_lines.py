"""Print the number of each line of standard input that the JSON Schema in argv[1] refuses."""
import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator  # type: ignore

schema = json.loads(Path(sys.argv[1]).read_bytes())
Draft202012Validator.check_schema(schema)
validator = Draft202012Validator(schema)
for number, line in enumerate(sys.stdin.buffer, 1):
    if line.strip() and not validator.is_valid(json.loads(line)):
        print(number, end=" ")
