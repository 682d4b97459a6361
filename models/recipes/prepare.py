"""Lays out the training files of the shipped models.

Usage: prepare.py DATA OUT, where DATA has classroom/train.csv and unlabelled/.
"""

import csv
import gzip
import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

COMMITTED = Path(__file__).parent.parent / "data"
POOLS = ("danmaku-zh", "reviews-zh", "course-en")
HELD_OUT_EVERY = 5

Row = dict[str, str]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_pool(data: Path) -> list[str]:
    files = (data / "unlabelled" / f"{name}.txt.gz" for name in POOLS)
    texts = (gzip.decompress(file.read_bytes()).decode() for file in files)
    return [line.strip() for text in texts for line in text.split("\n") if line.strip()]


def write_rows(path: Path, rows: Iterable[Row], columns: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    classroom = read_rows(data / "classroom" / "train.csv")
    pool = read_pool(data)
    texts = {text_hash(text): text for text in pool}
    labelled = [
        {**row, "text": texts[row["hash"]]} for row in read_rows(COMMITTED / "pool-labels.csv")
    ]
    written = [row for path in sorted(COMMITTED.glob("written-*.csv")) for row in read_rows(path)]
    kept = [row for index, row in enumerate(classroom) if index % HELD_OUT_EVERY]

    columns = ["text", "label", "signals"]
    write_rows(out / "train.csv", kept + written + labelled, columns)
    write_rows(out / "validation.csv", classroom[::HELD_OUT_EVERY], columns)
    write_rows(out / "pool.csv", ({"text": text} for text in pool), ["text"])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
