"""Calls `examples/papers`, which runs every update rule. Each process has one solver of its own."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from bench.product import ROOT, TARGET

SOLVER_VARIABLE = "QUIETUDE_PAPERS_SOLVER"


def prepare(built: Path | None) -> None:
    """Compile the solver unless it is `built` already, and tell this process and its children where it is."""
    if built is None:
        subprocess.run(["cargo", "build", "--release", "--quiet", "--example", "papers"], cwd=ROOT, check=True)
    os.environ[SOLVER_VARIABLE] = str((built or TARGET / "release") / "examples/papers")


@cache
def _solver_of(_process_id: int) -> subprocess.Popen[bytes]:
    """Kept by process, so that a forked worker does not share its parent's pipes."""
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}
    return subprocess.Popen(os.environ[SOLVER_VARIABLE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def solve(task: str, *matrices: np.ndarray, **options: object) -> list[np.ndarray]:
    """Run one `Task` of `examples/papers/main.rs`. Matrices have one frame, atom or channel to a row."""
    solver = _solver_of(os.getpid())
    assert solver.stdin and solver.stdout
    header = {"task": task, "shapes": [matrix.shape for matrix in matrices], **options}
    solver.stdin.write(json.dumps(header).encode() + b"\n")
    solver.stdin.writelines(matrix.astype("<f4").tobytes() for matrix in matrices)
    solver.stdin.flush()
    if not (shapes := solver.stdout.readline()):
        raise RuntimeError(f"the solver stopped during the task {task}")
    read = solver.stdout.read
    return [np.frombuffer(read(4 * rows * width), "<f4").reshape(rows, width) for rows, width in json.loads(shapes)]


def product(samples: np.ndarray, rate: int, method: str, *, shipped_noises: bool = True) -> np.ndarray:
    """What the product makes of a whole file at `--reduction max`."""
    return solve("product", samples[None], rate=rate, method=method, shipped_noises=shipped_noises)[0][0]
