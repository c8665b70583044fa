"""Measures the edit detector on labelled real edits to one file each, such as those in benchmarks/edits/.

Each repository must be cloned, bare or not, to CLONES/OWNER/NAME.
"""

import argparse
import json
import subprocess
from pathlib import Path

from edit_accuracy import Judged, judge, report


def judge_row(clones: Path, line: str) -> tuple[str, Judged]:
    row = json.loads(line)
    show = ["git", "-C", str(clones / row["repo"]), "show"]
    before, after = (
        subprocess.check_output([*show, f"{row['commit']}{parent}:{row['path']}"]).decode(errors="replace")
        for parent in ("^", "")
    )
    name = f"{row['repo']}@{row['commit'][:10]}:{row['path']}"
    pair = row | {"filename": row["path"], "before": before, "after": after}
    return row["sample"], judge(json.dumps(pair), name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    given = parser.parse_args()
    lines = [line for file in given.files for line in file.read_text(encoding="utf-8").splitlines()]
    judged = [judge_row(given.clones, line) for line in lines]
    for sample in sorted({sample for sample, _ in judged}):
        print(f"\nSample: {sample}")
        report([each for name, each in judged if name == sample])


if __name__ == "__main__":
    main()
