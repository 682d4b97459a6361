"""Times training beside PyTorch at the published sizes, on batches of 64 × 32 tokens.

It also loads our checkpoint into the PyTorch model, which shows that both train the same network.
"""

import json
import re
import sys
from pathlib import Path

import torch
from common import END, START, UNKNOWN, chats, is_chinese, microseconds, run, write_lines
from safetensors.torch import load_file
from torch_models import Cnn, Han, Network

BATCH = 64
CHARACTERS = 30


def messages(data: Path, count: int) -> list[str]:
    stream = "".join(letter for text in chats(data) for letter in text if is_chinese(letter))
    stream = re.sub(r"(.)\1+", r"\1", stream)
    return [stream[index * CHARACTERS :][:CHARACTERS] for index in range(count)]


def torch_rate(model: Network, ids: torch.Tensor) -> float:
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    labels = torch.arange(BATCH) % 3

    def epoch() -> None:
        for batch in ids.split(BATCH):
            optimizer.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(model(batch), labels))
            optimizer.step()

    return 1e6 / microseconds(epoch, len(ids), 2)


def compare(arch: str, steps: int, threads: int, data: Path, work: Path) -> None:
    texts = messages(data, (steps + 1) * BATCH)
    rows = [f"{text},{'abc'[index % 3]}" for index, text in enumerate(texts)]
    validation = write_lines(work / "validation.csv", ["text,label", *rows[:BATCH]])
    training = write_lines(work / "training.csv", ["text,label", *rows[BATCH:]])
    folder = work / f"training-{arch}"
    files = ["--train", training, "--validation", validation, "-o", folder, "--force"]
    sizes = ["--arch", arch, "--preset", "paper", "--batch", BATCH, "--epochs", 2]
    log = run("classpulse-host", "train", *files, *sizes, "--threads", threads).stderr
    ours = max(map(float, re.findall(r"(\d+) samples a second", log)))

    tokens = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")[:-1]
    index = {token: number for number, token in enumerate(tokens)}
    ids = torch.tensor([[START, *(index.get(c, UNKNOWN) for c in text), END] for text in texts])
    config = json.loads((folder / "config.json").read_text())
    model = Cnn(config, len(tokens)) if arch == "cnn" else Han(config, len(tokens))
    model.load_state_dict(load_file(folder / "model.safetensors"))
    # Only these texts have the same ids here, where no character is folded.
    plain = [row for row, text in enumerate(texts) if all(c in index for c in text)][:256]
    confusion = torch.zeros(3, 3, dtype=torch.int64)
    for row, label in zip(plain, model(ids[plain]).argmax(1), strict=True):
        confusion[row % 3, label] += 1
    checked = write_lines(work / "checked.csv", ["text,label", *(rows[row] for row in plain)])
    report = run("classpulse-host", "evaluate", "--model", folder, checked, "--format", "json")
    if confusion.tolist() != json.loads(report.stdout)["confusion"]:
        sys.exit(f"PyTorch and classpulse disagree on the same {arch} weights")

    torch.set_num_threads(threads)
    peer = torch_rate(model, ids[BATCH:][: 12 * BATCH])
    print(
        f"{arch.upper()}, {threads} thread(s): PyTorch {torch.__version__} {peer:.0f},"
        f" classpulse {ours:.0f} samples a second: {ours / peer:.2f} times",
        flush=True,
    )


def main(data: Path, work: Path) -> None:
    for arch, steps in (("cnn", 100), ("han", 12)):
        for threads in (1, 2):
            compare(arch, steps, threads, data, work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
