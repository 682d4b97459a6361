"""classpulse's networks in PyTorch. Their state_dict is a checkpoint's model.safetensors.

Each takes ids [batch, length], with [START] and [END] around a message and zeros after it.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu


class Network(nn.Module):
    def __init__(self, config: dict[str, Any], tokens: int) -> None:
        super().__init__()
        self.windows: list[int] = config["windows"]
        self.embedding = nn.Embedding(tokens, config["embedding"], padding_idx=0)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(config["embedding"], config["filters"], width) for width in self.windows
        )
        self.outputs = len(config["labels"]) + len(config["signals"])

    def convolve(self, embedded: Tensor) -> list[Tensor]:
        """A window starts at every token: [batch, filters, length] for each width."""
        channels = embedded.transpose(1, 2)
        layers = zip(self.convolutions, self.windows, strict=True)
        return [relu(layer(pad(channels, (0, width - 1)))) for layer, width in layers]


class Cnn(Network):
    def __init__(self, config: dict[str, Any], tokens: int) -> None:
        super().__init__(config, tokens)
        features, hidden = len(self.windows) * config["filters"], config["hidden"]
        self.hidden = nn.Linear(features, hidden) if hidden else None
        self.output = nn.Linear(hidden or features, self.outputs)

    def forward(self, ids: Tensor) -> Any:
        mask = (ids != 0).unsqueeze(1)
        maxima = [(part * mask).max(2).values for part in self.convolve(self.embedding(ids))]
        features = torch.cat(maxima, 1)
        return self.output(relu(self.hidden(features)) if self.hidden else features)


class Gate(nn.Module):
    def __init__(self, own: int, other: int) -> None:
        super().__init__()
        self.value = nn.Linear(own, own, bias=False)
        self.gate = nn.Linear(own, own, bias=False)
        self.context = nn.Linear(other, own)

    def forward(self, rows: Tensor, other: Tensor, other_mask: Tensor) -> Tensor:
        mean = (other * other_mask).sum(1, keepdim=True) / other_mask.sum(1, keepdim=True)
        return torch.tanh(self.value(rows)) * relu(self.gate(rows) + self.context(mean))


def attend(scores: Tensor, rows: Tensor, mask: Tensor) -> Tensor:
    return (scores.masked_fill(~mask, -1e9).softmax(1).transpose(1, 2) @ rows).squeeze(1)


class Han(Network):
    def __init__(self, config: dict[str, Any], tokens: int) -> None:
        super().__init__(config, tokens)
        filters, units = config["filters"], config["units"]
        self.lstm = nn.LSTM(config["embedding"], units, num_layers=2, batch_first=True)
        self.local_gate, self.state_gate = Gate(filters, units), Gate(units, filters)
        self.attention = nn.ModuleDict(
            {name: nn.Linear(filters, 1, bias=False) for name in ("gated", "local")}
        )
        self.query = nn.Linear(filters, units, bias=False)
        self.output = nn.Linear(filters + units, self.outputs)

    def forward(self, ids: Tensor) -> Any:
        embedded, mask = self.embedding(ids), (ids != 0).unsqueeze(2)
        states, _ = self.lstm(embedded)
        local = torch.cat(self.convolve(embedded), 2).transpose(1, 2)
        local_mask = mask.repeat(1, len(self.windows), 1)
        gated_local = self.local_gate(local, states, mask)
        gated_states = self.state_gate(states, local, local_mask)
        alpha = self.attention["gated"](gated_local) + self.attention["local"](local)
        local_summary = attend(alpha, gated_local, local_mask)
        beta = torch.tanh(gated_states @ self.query(local_summary).unsqueeze(2))
        return self.output(torch.cat([local_summary, attend(beta, gated_states, mask)], 1))
