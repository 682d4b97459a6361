"""Runs a program as an ARM core under counter.c, and its hottest loop through llvm-mca."""

import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

WORK = Path("target/arm-bench")


@dataclass(frozen=True)
class Core:
    name: str
    target: str
    emulator: tuple[str, ...]
    kernel: str
    # LLVM has no model of the A7, and models the A76 by its server twin.
    model: str | None
    # What /proc/cpuinfo would tell tract; QEMU passes on the real machine's.
    part: str

    @property
    def engine(self) -> Path:
        return Path("target", self.target, "release/count-engine")


AARCH64 = "aarch64-unknown-linux-gnu", ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
ARMV7 = "armv7-unknown-linux-gnueabihf", ("qemu-arm", "-L", "/usr/arm-linux-gnueabihf")
A53 = Core("cortex-a53", *AARCH64, "neon", "cortex-a53", "0xd03")
A76 = Core("cortex-a76", *AARCH64, "neon-dotprod", "neoverse-n1", "0xd0b")
A7 = Core("cortex-a7", *ARMV7, "neon-armv7", None, "0xc07")


@dataclass
class Count:
    """Means for one message, and the program's standard output."""

    instructions: float
    table_bytes: float
    runs_by_block: dict[tuple[int, int], float]
    output: str


@dataclass
class Loop:
    instructions: list[str]
    share: float
    cycles: float


def output_of(*command: object, text: str = "") -> str:
    words = list(map(str, command))
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def count(core: Core, *command: object) -> Count:
    emulator = [*core.emulator, "-cpu", core.name, "-plugin", WORK / "counter.so"]
    environment = os.environ | {"TRACT_CPU_AARCH64_OVERRIDE_CPU_PART": core.part}
    words = list(map(str, [*emulator, *command]))
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed: {done.stderr[:500]}")
    messages, table, *blocks = ([*map(int, line.split()[1:])] for line in done.stderr.splitlines())
    runs: Counter[tuple[int, int]] = Counter()
    for address, length, times in blocks:
        runs[address, length] += times
    means = {block: times / messages[0] for block, times in runs.items()}
    instructions = sum(length * times for (_, length), times in means.items())
    return Count(instructions, table[0] / messages[0], means, done.stdout)


def disassemble(program: Path) -> dict[int, str]:
    """Instructions by address, as llvm-mca reads them."""
    listing = output_of("llvm-objdump-19", "-d", "--no-show-raw-insn", program)
    found = re.findall(r"^ *([0-9a-f]+):\s+(.*?)(?:\s+//.*)?$", listing, re.MULTILINE)
    return {int(address, 16): re.sub(r"0x[0-9a-f]+ <.*", ".", text) for address, text in found}


def hottest_loop(core: Core, counted: Count, mnemonic: str) -> Loop:
    """The busiest stretch of AArch64 code that has `mnemonic`, and whose instructions each run
    about as often as the one before."""
    code = disassemble(core.engine)
    runs: dict[int, float] = {}
    for (start, length), times in counted.runs_by_block.items():
        for address in range(start, start + 4 * length, 4):
            runs[address] = runs.get(address, 0) + times
    stretches: list[list[int]] = []
    for address in sorted(runs.keys() & code.keys()):
        if not 0.8 < runs.get(address - 4, 0) / runs[address] < 1.25:
            stretches.append([])
        stretches[-1].append(address)
    executed, loop = max(
        (sum(runs[address] for address in stretch), [code[address] for address in stretch])
        for stretch in stretches
        if any(code[address].startswith(mnemonic) for address in stretch)
    )

    machine = "-mtriple=aarch64", f"-mcpu={core.model}", "-iterations=100"
    analysis = output_of("llvm-mca-19", *machine, text="\n".join(loop))
    cycles = int(re.findall(r"Total Cycles: +(\d+)", analysis)[0]) / 100
    return Loop(loop, executed / counted.instructions, cycles)
