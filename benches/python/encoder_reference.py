"""Downloads encoders into a folder, and writes beside each what Transformers computes with it.

The ignored test `encoders_match_the_reference` compares our encoder with these outputs.
"""

import json
import sys
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModel, AutoTokenizer

TEXTS = ["老师讲得太快了，完全没听懂", "好", "Ohh, that makes sense now. Thanks! 👍"]
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def main(out: Path, names: list[str]) -> None:
    for name in names:
        folder = out / name.split("/")[-1]
        snapshot_download(name, allow_patterns=FILES, local_dir=folder)
        tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
        with torch.no_grad():
            states = [model(**tokenizer(text, return_tensors="pt"))[0][0] for text in TEXTS]
        means = [state.mean(0).tolist() for state in states]
        (folder / "reference.json").write_text(json.dumps(list(zip(TEXTS, means, strict=True))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
