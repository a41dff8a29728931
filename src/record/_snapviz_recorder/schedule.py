"""When a full look at the program is worth its cost."""

from __future__ import annotations

import collections
import time

# Early occasions are all taken, and later ones ever more rarely: 1, 2, 3, 5, 8, 12, 18...
SPACING = 1.5
# A long run is also looked at this often, so that its history always holds a look.
PAUSE_S = 2.0
# The share of the program's time for those looks, and the most that all looks may take.
STEADY_SHARE = 0.01
MOST_SHARE = 0.03
# Each OOM may be the last, so they may take more.
MOST_SHARE_AT_OOM = 0.1
# The first steps tell the most, so this much is allowed before there is time to take a share of.
ALLOWANCE_S = 2.0


class Schedule:
    def __init__(self) -> None:
        self._occasions: collections.Counter[str] = collections.Counter()
        self._next: collections.Counter[str] = collections.Counter()
        self._started = self._last_look = time.monotonic()
        self._spent = self._last_cost = 0.0

    def is_due(self, occasion: str) -> bool:
        self._occasions[occasion] += 1
        if self._occasions[occasion] >= self._next[occasion]:
            self._next[occasion] = int(self._occasions[occasion] * SPACING + 0.5)
            return self._can_afford(MOST_SHARE)
        pause = time.monotonic() - self._last_look
        return pause > max(PAUSE_S, self._last_cost / STEADY_SHARE)

    def is_due_at_oom(self) -> bool:
        return self._can_afford(MOST_SHARE_AT_OOM, 2 * ALLOWANCE_S)

    def note_look(self, began: float) -> None:
        self._last_look = time.monotonic()
        self._last_cost = self._last_look - began
        self._spent += self._last_cost

    def _can_afford(self, share: float, allowance: float = ALLOWANCE_S) -> bool:
        return self._spent < allowance + share * (time.monotonic() - self._started)
