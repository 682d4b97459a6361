"""Prints the tables of docs/benchmarks-arm.md. benches/arm/run builds what it needs."""

import csv
import json
import sys
from pathlib import Path

from emulate import A7, A53, A76, WORK, Core, Count, count, hottest_loop, output_of

LENGTH = 12
MESSAGES = 16
LABELS = 3
TEXTS = WORK / "texts.txt"
# The int8 weights that one instruction takes in.
WEIGHTS_TAKEN = {"sdot": 16, "smlal": 8, "smull": 8, "saddl": 16, "saddw": 8}
TRACT = WORK / A53.target / "release/count-tract"


def row(*cells: object) -> None:
    shown = (f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


def write_texts() -> None:
    """The lecture's Chinese characters in order, cut into messages of equal length."""
    with Path("samples/lecture.csv").open(encoding="utf-8") as file:
        written = "".join(message["text"] for message in csv.DictReader(file))
    chinese = "".join(letter for letter in written if "\u4e00" <= letter <= "\u9fff")
    texts = (chinese[start : start + LENGTH] for start in range(0, len(chinese), LENGTH))
    # The tokenizer shortens long repeats, and tract's inputs must all have one length.
    whole = [text for text in texts if not any(4 * letter in text for letter in text)]
    TEXTS.write_text("\n".join(whole[:MESSAGES]), encoding="utf-8")


def engine(core: Core, model: Path, job: str = "") -> Count:
    return count(core, core.engine, model, TEXTS, job or core.kernel)


def shipped_models() -> None:
    heading("instructions", "A53", "A76", "A7", "A7 without NEON", "table read (bytes)")
    jobs = [(model.name, model, "") for model in sorted(Path("models").glob("*.cpm"))]
    for name, model, job in [*jobs, ("emotions", Path("models/classroom.cpm"), "emotions")]:
        counts = [engine(core, model, job) for core in (A53, A76, A7)]
        counts.append(engine(A7, model, job or "portable"))
        row(name, *(counted.instructions for counted in counts), counts[0].table_bytes)


def beside_tract(folder: Path) -> None:
    columns = "classpulse", "tract", "times fewer", "table read", "tract's", "same label"
    heading("published size", *columns)
    for network in ("cnn", "han"):
        bundle, ids = folder / f"{network}.cpm", WORK / "ids.txt"
        ids.write_text(output_of(*A53.emulator, A53.engine, bundle, TEXTS, "ids"))
        for core in (A53, A76):
            ours = engine(core, bundle)
            theirs = count(core, TRACT, bundle.with_suffix(".onnx"), ids)
            logits = [json.loads(line)[:LABELS] for line in theirs.output.splitlines()]
            pairs = zip(logits, map(int, ours.output.split()), strict=True)
            agreeing = sum(found[label] == max(found) for found, label in pairs)
            row(
                f"{network.upper()}, {core.name}",
                ours.instructions,
                theirs.instructions,
                f"{theirs.instructions / ours.instructions:.1f}",
                ours.table_bytes,
                theirs.table_bytes,
                f"{agreeing} of {MESSAGES}",
            )


def inner_loops(cnn: Path, han: Path) -> None:
    columns = "share of instructions", "instructions", "cycles", "stack accesses"
    heading("inner loop", *columns, "weights a cycle")
    for name, model, core, mnemonic in [
        ("row sums", cnn, A53, "saddl"),
        ("row sums", cnn, A76, "saddl"),
        ("product", han, A53, "smlal"),
        ("product", han, A76, "sdot"),
    ]:
        loop = hottest_loop(core, engine(core, model), mnemonic)
        mnemonics = (instruction.split()[0].rstrip("2") for instruction in loop.instructions)
        weights = sum(WEIGHTS_TAKEN.get(each, 0) for each in mnemonics)
        spills = sum("[sp" in each or "[x29" in each for each in loop.instructions)
        sizes = len(loop.instructions), loop.cycles, spills, f"{weights / loop.cycles:.1f}"
        row(f"{name}, {core.name}", f"{loop.share:.0%}", *sizes)
        (WORK / f"{mnemonic}-{core.name}.s").write_text("\n".join(loop.instructions))


def main(folder: Path | None = None) -> None:
    write_texts()
    shipped_models()
    if folder:
        beside_tract(folder)
        inner_loops(folder / "cnn.cpm", folder / "han.cpm")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
