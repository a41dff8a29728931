"""When a full look at the program is worth its cost."""

from __future__ import annotations

import math
import time

from .sightings import Sightings

# Early occasions are all taken, and later ones ever more rarely: 1, 2, 3, 5, 8, 12, 18...
SPACING = 1.5
# However far the history has wrapped, it holds about this many looks.
LOOKS_IN_A_HISTORY = 2
# The most of the program's CPU time that looks may take.
SHARE = 0.01
# Some looks cannot wait: the first of each occasion, one that the history would otherwise lack, and
# one at an OOM, which may be the last. They may take more, and some seconds besides.
EARLY_OCCASIONS = 5
URGENT_SHARE = 0.05
ALLOWANCE_S = 4.0
# Even the smallest look at the gradients costs as much as several allocations. So after the first
# passes it is left out until they have made this many, and one for each trained module.
EARLY_PASSES = 20
ALLOCATIONS_PER_GRADIENT_LOOK = 200


class _Occasion:
    def __init__(self) -> None:
        self.count = self.due_at = self.urgent_at = 0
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
        is_urgent = occasion.count <= EARLY_OCCASIONS or occasion.count >= occasion.urgent_at
        is_due = self.can_afford(is_urgent)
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

    def can_afford(self, is_urgent: bool) -> bool:
        elapsed = time.process_time() - self._started
        return self.spent_s < (
            ALLOWANCE_S + URGENT_SHARE * elapsed if is_urgent else SHARE * elapsed
        )

    def _plan_next(self, occasion: _Occasion) -> None:
        in_a_history = self._sightings.history() / occasion.rate(
            self._sightings.allocations_on_all()
        )
        occasion.urgent_at = occasion.count + int(in_a_history / LOOKS_IN_A_HISTORY)
        occasion.due_at = min(math.ceil(occasion.count * SPACING), occasion.urgent_at)
