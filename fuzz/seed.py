"""Write the parser's test cases into a target's corpus: seed.py whole|stream"""

import json
import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main(target: str) -> None:
    subjects = re.findall(r'subject::<.*>\("(\w+)"\)', (HERE / "../tests/parse/types.rs").read_text())
    files = [HERE / "../tests/parse/cases.jsonl", HERE / "../../shared/replies/cases.jsonl"]
    lines = [line for file in files if file.exists() for line in file.read_bytes().splitlines()]
    corpus = HERE / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for index, case in enumerate(map(json.loads, lines)):
        head = [subjects.index(case["type"])] + ([index % 16] if target == "stream" else [])
        (corpus / f"case-{index}").write_bytes(bytes(head) + case["reply"].encode())


if __name__ == "__main__":
    main(sys.argv[1])
