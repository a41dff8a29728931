"""When a full look at the program is worth its cost."""

from __future__ import annotations

import time

from .sightings import Sightings

# Early occasions are all taken, and later ones ever more rarely: 1, 2, 3, 5, 8, 12, 18...
SPACING = 0.5
# However far the history has wrapped, it holds about this many looks.
LOOKS_IN_A_HISTORY = 2
# The most of the program's time that looks may take. Each OOM may be the last, so it gets more.
SHARE = 0.03
SHARE_AT_OOM = 0.1
# The first steps tell the most, so this much is allowed before there is time to take a share of.
ALLOWANCE_S = 2.0


class _Occasion:
    def __init__(self) -> None:
        self.count = self.due_at = 0
        self.count_then = self.allocations_then = 0  # when it was last due


class Schedule:
    def __init__(self, sightings: Sightings) -> None:
        self._sightings = sightings
        self._occasions: dict[str, _Occasion] = {}
        self._started = time.monotonic()
        self.spent_s = 0.0

    def is_due(self, name: str) -> bool:
        occasion = self._occasions.get(name) or self._occasions.setdefault(name, _Occasion())
        occasion.count += 1
        if occasion.count < occasion.due_at:
            return False
        self._plan_next(occasion)
        return self._can_afford(SHARE, ALLOWANCE_S)

    def is_due_at_oom(self) -> bool:
        return self._can_afford(SHARE_AT_OOM, 2 * ALLOWANCE_S)

    def _plan_next(self, occasion: _Occasion) -> None:
        allocations = self._sightings.allocations_on_all()
        made = max(allocations - occasion.allocations_then, 1)
        in_a_history = (occasion.count - occasion.count_then) * self._sightings.history() / made
        gap = min(occasion.count * SPACING, in_a_history / LOOKS_IN_A_HISTORY)
        occasion.due_at = occasion.count + int(gap + 0.5)
        occasion.count_then, occasion.allocations_then = occasion.count, allocations

    def _can_afford(self, share: float, allowance_s: float) -> bool:
        return self.spent_s < allowance_s + share * (time.monotonic() - self._started)
