"""Times classpulse beside ONNX Runtime, tract, fastText and VADER, each on one thread."""

import csv
import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
import onnx
import onnxruntime
import tract
from common import BINARIES, END, START, UNKNOWN, chats, is_chinese, microseconds, run, write_lines
from numpy.typing import NDArray
from onnxruntime import quantization
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

LENGTH = 12
PEER_MESSAGES = 256

Ids = NDArray[np.int64]


def row(name: str, time: float, peer: float | None = None) -> None:
    ratio = f"{peer / time:8.1f} times the peer" if peer else ""
    print(f"  {name:<52}{time:9.2f} µs{ratio}", flush=True)


def bench(*arguments: object) -> Any:
    return json.loads(run("classpulse", "bench", "--format", "json", *arguments).stdout)


def score_command(file: Path, messages: int, *arguments: object) -> float:
    command = list(map(str, [BINARIES / "classpulse", "score", file, "--threads", 1, *arguments]))
    quiet = subprocess.DEVNULL
    return microseconds(
        lambda: subprocess.run(command, check=True, stdout=quiet, stderr=quiet), messages, 3
    )


def published_size(arch: str, data: Path, work: Path) -> tuple[Path, Path]:
    bundle, model = work / f"{arch}.cpm", work / f"{arch}.onnx"
    if not bundle.exists():
        sizes = ["--arch", arch, "--preset", "paper", "--epochs", 1, "--force"]
        training = data / "classroom" / "train.csv"
        run("classpulse-host", "train", "--train", training, *sizes, "-o", work / arch)
        run("classpulse-host", "export", work / arch, "-o", bundle, "--onnx", model, "--force")
    return bundle, model


def token_ids(model: Path, texts: list[str]) -> Ids:
    """Without the two edge tokens that classpulse also reads, which favours the peers."""
    metadata = {entry.key: entry.value for entry in onnx.load(model).metadata_props}
    ids = {token: index for index, token in enumerate(json.loads(metadata["vocabulary"]))}
    return np.array(
        [[ids.get(letter, UNKNOWN) for letter in text] for text in texts], dtype=np.int64
    )


class Calibration:
    def __init__(self, ids: Ids) -> None:
        self.batches = iter([{"token_ids": ids}])

    def get_next(self) -> dict[str, Ids] | None:
        return next(self.batches, None)


def onnx_variants(model: Path, ids: Ids) -> dict[str, Path]:
    files = {name: model.with_suffix(f".{name}.onnx") for name in ("dynamic", "static", "mixed")}
    dynamic = partial(quantization.quantize_dynamic, weight_type=quantization.QuantType.QInt8)
    static = partial(
        quantization.quantize_static,
        quant_format=quantization.QuantFormat.QOperator,
        activation_type=quantization.QuantType.QUInt8,
    )
    dynamic(model, files["dynamic"], op_types_to_quantize=["LSTM", "MatMul"])
    static(model, files["static"], Calibration(ids), op_types_to_quantize=["Conv", "MatMul"])
    static(model, files["mixed"], Calibration(ids), op_types_to_quantize=["Conv"])
    dynamic(files["mixed"], files["mixed"], op_types_to_quantize=["LSTM", "MatMul"])
    return {"float": model, **files}


def onnx_runtime(model: Path, ids: Ids, batch: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    feeds = [{"token_ids": part} for part in np.split(ids, len(ids) // batch)]
    return microseconds(lambda: [session.run(None, feed) for feed in feeds], len(ids), 3)


def tract_runtime(model: Path, ids: Ids) -> float:
    loaded = tract.onnx().load(model)
    loaded.set_input_fact(0, f"1,{LENGTH},i64")
    loaded.set_output_fact(0, None)
    runnable = loaded.into_model().into_runnable()
    return microseconds(lambda: [runnable.run([one]) for one in ids[:, None]], len(ids), 3)


def compare_network(arch: str, data: Path, work: Path) -> None:
    bundle, model = published_size(arch, data, work)
    texts = [text[:LENGTH] for text in chats(data) if len(text) >= LENGTH]
    texts = [text for text in texts if is_chinese(text)]
    ids = token_ids(model, texts[:PEER_MESSAGES])
    print(f"{arch.upper()} at the published size, {LENGTH}-character messages")
    best = {1: float("inf"), 32: float("inf")}
    variants = onnx_variants(model, ids)
    for name, file in variants.items():
        for batch in best:
            time = onnx_runtime(file, ids, batch)
            row(f"ONNX Runtime {onnxruntime.__version__}, {name}, batch {batch}", time)
            best[batch] = min(best[batch], time)
    edged = np.pad(ids, ((0, 0), (1, 1)), constant_values=((0, 0), (START, END)))
    for batch in best:
        time = onnx_runtime(variants["mixed"], edged, batch)
        row(f"ONNX Runtime, mixed, with the edge tokens, batch {batch}", time)
    row("tract, float, batch 1", tract_runtime(model, ids))

    overall = min(best.values())
    texts = texts * 8 if arch == "cnn" else texts[:8000]
    file = write_lines(work / "texts.txt", texts)
    ours = bench("--model", bundle, file)
    row(f"engine ({ours['kernel']}), one at a time / best at batch 1", ours["single"], best[1])
    row("engine, in batches / best", ours["batched"], overall)
    whole = score_command(file, len(texts), "--model", bundle, "--format", "csv")
    row("the whole score command / best", whole, overall)


def compare_fasttext(data: Path, work: Path) -> None:
    with (data / "classroom" / "train.csv").open(encoding="utf-8") as file:
        rows = [f"__label__{r['label']} {' '.join(r['text'])}" for r in csv.DictReader(file)]
    training = str(write_lines(work / "fasttext.txt", rows))
    model = fasttext.train_supervised(training, dim=16, wordNgrams=2, thread=1, verbose=0)
    texts = chats(data)
    split = [" ".join(text) for text in texts]
    peer = microseconds(lambda: model.predict(split), len(texts))
    print(f"The shipped model on {len(texts)} real bullet-chats")
    row("fastText, already split, one call", peer)
    chat = write_lines(work / "texts.txt", texts * 4)
    for output in ("csv", "jsonl"):
        whole = score_command(chat, 4 * len(texts), "--format", output)
        row(f"the whole score command, file to {output}", whole, peer)


def compare_vader(data: Path, work: Path) -> None:
    texts = chats(data, "course-en")[:10_000]
    analyzer = SentimentIntensityAnalyzer()
    peer = microseconds(lambda: [analyzer.polarity_scores(text) for text in texts], len(texts), 3)
    print(f"Emotions of {len(texts)} English sentences")
    row("VADER", peer)
    row("SMA", bench(write_lines(work / "texts.txt", texts))["emotions"], peer)


def main(data: Path, work: Path) -> None:
    compare_network("cnn", data, work)
    compare_network("han", data, work)
    compare_fasttext(data, work)
    compare_vader(data, work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
