"""A measured figure, and the target that it is held to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from bench.product import MODES

IDEAL = "ideal"
TITLES = ("Figure", "`--stream`", "Whole file", "Ideal mask", "Target", "Met")


@dataclass(frozen=True)
class Target:
    text: str
    low: float = -math.inf
    high: float = math.inf


def at_least(low: float) -> Target:
    return Target(f"{low:g} or more", low=low)


def at_most(high: float) -> Target:
    return Target(f"{high:g} or less", high=high)


def within(limit: float) -> Target:
    return Target(f"within {limit:g}", -limit, limit)


@dataclass(frozen=True)
class Figure:
    name: str
    by_mode: Mapping[str, float]
    """For each of `MODES`, and for `IDEAL` where it helps to know what a perfect mask gives."""
    target: Target | None = None
    decimals: int = 1

    def cells(self) -> list[str]:
        values = [f"{self.by_mode[key]:z.{self.decimals}f}" if key in self.by_mode else "" for key in (*MODES, IDEAL)]
        if self.target is None:
            return [self.name, *values, "", ""]
        met = [mode for mode in MODES if self.target.low <= self.by_mode[mode] <= self.target.high]
        verdict = "yes" if len(met) == len(MODES) else f"**{met[0]} only**" if met else "**no**"
        return [self.name, *values, self.target.text, verdict]
