"""The smallest capacity holds for all of a long run, whenever it needs the most."""

from forms import MIB, frames
from harness import ProgramTest
from simulate.allocator import Allocator, snapshot

MAIN = frames("t.py:1:main")


def long_run():
    """Its allocated peak, of 500 MiB, is its first event."""
    allocator = Allocator()
    allocator.free(allocator.malloc(500 * MIB, MAIN), MAIN)
    allocator.empty_cache(frames("t.py:2:main"))
    for _ in range(40_000):
        allocator.free(allocator.malloc(2 * MIB, MAIN), MAIN)
    return allocator


class CapacitySearch(ProgramTest):
    def assert_smallest(self, allocator, expected):
        path = self.save(snapshot(allocator))
        self.assertEqual(self.json("what-if", path)["smallest_capacity"], expected)
        for capacity, fits in (expected, True), (expected - 2 * MIB, False):
            predicted = self.json("what-if", path, "--capacity", capacity)["predicted"]
            self.assertEqual(predicted["fits"], fits)

    def test_the_start_settles_a_steady_run(self):
        self.assert_smallest(long_run(), 500 * MIB)

    def test_late_fragmentation_counts(self):
        allocator = long_run()
        blocks = [allocator.malloc(2 * MIB, MAIN) for _ in range(200)]
        for index, block in enumerate(blocks):
            if index % 10:
                allocator.free(block, MAIN)
        allocator.malloc(400 * MIB, MAIN)
        self.assertLess(allocator.allocated, 500 * MIB)
        self.assert_smallest(allocator, 800 * MIB)
