"""When a full look at the program is worth its cost."""

from __future__ import annotations

import time

from .sightings import Sightings

# Early occasions are all taken, and later ones ever more rarely: 1, 2, 3, 5, 8, 12, 18...
SPACING = 0.5
# However far the history has wrapped, it holds about this many looks.
LOOKS_IN_A_HISTORY = 2
# The most of the program's CPU time that looks may take. Each OOM may be the last, so it gets more.
SHARE = 0.01
SHARE_AT_OOM = 0.1
# The first steps tell the most. So this many of each occasion, and OOMs, have an allowance.
EARLY_OCCASIONS = 5
ALLOWANCE_S = 4.0
# Even the smallest look at the gradients costs as much as several allocations. So after the first
# passes it is left out until they have made this many, and one for each trained module.
EARLY_PASSES = 20
ALLOCATIONS_PER_GRADIENT_LOOK = 200


class _Occasion:
    def __init__(self) -> None:
        self.count = self.due_at = 0
        self._count_then = self._allocations_then = 0

    def is_reached(self) -> bool:
        self.count += 1
        return self.count >= self.due_at

    def rate(self, allocations: int) -> float:
        """The allocations for each occasion since this was last asked."""
        rate = max(allocations - self._allocations_then, 1) / max(self.count - self._count_then, 1)
        self._count_then, self._allocations_then = self.count, allocations
        return rate


class Schedule:
    def __init__(self, sightings: Sightings) -> None:
        self._sightings = sightings
        self._occasions: dict[str, _Occasion] = {}
        self._passes = _Occasion()
        self._started = time.process_time()
        self.spent_s = 0.0

    def is_due(self, name: str) -> bool:
        occasion = self._occasions.get(name) or self._occasions.setdefault(name, _Occasion())
        if not occasion.is_reached():
            return False
        is_due = self._can_afford(SHARE, ALLOWANCE_S if occasion.count <= EARLY_OCCASIONS else 0)
        if is_due:
            self._plan_next(occasion)
        return is_due

    def are_gradients_due(self, trained_modules: int) -> bool:
        passes = self._passes
        if not passes.is_reached():
            return False
        if passes.count >= EARLY_PASSES:
            wanted = max(ALLOCATIONS_PER_GRADIENT_LOOK, trained_modules)
            gap = wanted / passes.rate(self._sightings.allocations_on_all())
            passes.due_at = passes.count + int(gap)
        return True

    def is_due_at_oom(self) -> bool:
        return self._can_afford(SHARE_AT_OOM, ALLOWANCE_S)

    def _plan_next(self, occasion: _Occasion) -> None:
        rate = occasion.rate(self._sightings.allocations_on_all())
        gap = min(occasion.count * SPACING, self._sightings.history() / rate / LOOKS_IN_A_HISTORY)
        occasion.due_at = occasion.count + int(gap + 0.5)

    def _can_afford(self, share: float, allowance_s: float) -> bool:
        return self.spent_s < allowance_s + share * (time.process_time() - self._started)
