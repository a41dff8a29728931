"""Memory that the device holds though the program has no use for it, in simulated runs."""

from forms import MIB, block, entry, frames, segment
from harness import ProgramTest
from simulate.allocator import Allocator, snapshot

LINE = frames("/job/run.py:7:work")
CUBLAS = [{"filename": "??", "line": 0, "name": "at::cuda::getCurrentCUDABlasHandle()"}, *LINE]
SIZE = 256 * MIB


def blocks_in_turn(count, waits):
    """Each is freed before the next is made, and has a segment of its own."""
    made, completed = [], []
    for offset in range(0, count * SIZE, SIZE):
        made += [entry(a, offset, SIZE, LINE) for a in ("segment_alloc", "alloc", "free_requested")]
        (completed if waits else made).append(entry("free_completed", offset, SIZE, LINE))
    segments = [segment(i * SIZE, [block(i * SIZE, SIZE, "inactive")]) for i in range(count)]
    return {"segments": segments, "device_traces": [made + completed]}


def workspaces(streams):
    allocator = Allocator()
    for stream in range(streams):
        allocator.malloc(32 * MIB, CUBLAS, stream)
    return snapshot(allocator)


class IdleMemory(ProgramTest):
    def said(self, content, kind):
        findings = [f for f in self.device(content)["findings"] if f["kind"] == kind]
        return " ".join(text for f in findings for text in [f["text"], *f["evidence"]])

    def test_blocks_that_wait_for_another_stream(self):
        text = self.said(blocks_in_turn(3, waits=True), "waiting")
        self.assertIn("run.py:7:work", text)
        self.assertIn("had to hold 768 MiB, though the allocated peak is 256 MiB", text)
        self.assertEqual(self.said(blocks_in_turn(3, waits=False), "waiting"), "")

    def test_a_workspace_for_each_of_many_streams(self):
        text = self.said(workspaces(8), "workspaces")
        self.assertIn("Each of 8 streams", text)
        self.assertIn("256 MiB in all", text)
        self.assertEqual(self.said(workspaces(3), "workspaces"), "")

    def test_free_memory_in_graph_pools(self):
        content = blocks_in_turn(4, waits=False)
        for number, record in enumerate(content["segments"][1:], 1):
            record["segment_pool_id"] = (0, number)
        self.assertIn("768 MiB is free in 3 private pools", self.said(content, "cache"))

    def test_free_memory_spread_over_streams(self):
        allocator = Allocator()
        for stream in range(4):
            allocator.free(allocator.malloc(SIZE, LINE, stream), LINE)
        text = self.said(snapshot(allocator), "cache")
        self.assertIn("768 MiB more than was in use", text)
        self.assertIn("4 streams", text)
