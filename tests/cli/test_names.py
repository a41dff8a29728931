"""What the names that `snapviz record` saves become in summaries, pictures and comparisons."""

from forms import MIB
from harness import FIXTURES, ProgramTest
from simulate.named import NamedRun, main_line


def model(rows=1024, name="embed", **facts):
    """Three blocks of 1 MiB of weights each, whose calls make `rows` KiB each."""
    run = NamedRun()
    net = run.module("", "Net")
    run.weight(run.module(name, "Embedding", net), [4096, 1024])
    layers = run.module("layers", "ModuleList", net)
    called = []
    for index in range(3):
        mlp = run.module("mlp", "Mlp", run.module(str(index), "Block", layers))
        called.append(run.module("up", "Linear", mlp))
        run.weight(called[-1], [512, 512])
    run.tensor([3072, 1024], main_line(12), held_by="main(): table")
    run.run(called, [rows, 256])
    return run.snapshot(**facts)


class Names(ProgramTest):
    def test_each_block_counts_once_under_a_folded_name(self):
        device = self.device(model())
        rows = {row["name"]: row for row in device["modules"]}
        self.assertEqual(sum(row["bytes"] for row in rows.values()), device["peak"]["allocated"])
        up = rows["Net.layers.*.mlp.up"]
        self.assertEqual((up["class"], up["count"]), ("Linear", 3))
        self.assertEqual(up["categories"]["parameter"], 3 * MIB)
        self.assertEqual(up["bytes"], 6 * MIB)
        self.assertEqual(rows[None]["bytes"], 12 * MIB + 512)

    def test_the_tree_is_the_same_from_a_saved_summary(self):
        path = self.save(model())
        self.call("summary", path, "-o", "saved.json")
        for source in (path, "saved.json"):
            self.assertRegex(self.text("summary", source), r"6.00 MiB .* layers\.\* \(3 × Block\)")

    def test_a_sentence_names_a_holder_or_a_module_before_its_line(self):
        text = " ".join(self.device(model())["findings"][0]["evidence"])
        self.assertIn("main(): table (12.0 MiB, made at train.py:12:main)", text)
        self.assertIn("layers.*.mlp (3.00 MiB, made at nets.py:7:forward)", text)

    def test_the_largest_blocks_have_names_shapes_and_dtypes(self):
        groups = self.device(model(), "--group-by", "allocation")["at"]["groups"]
        self.assertRegex(groups[0]["name"], r"Net\.embed\.weight \[4096, 1024\], float32$")
        self.assertRegex(groups[1]["name"], r"main\(\): table \[3072, 1024\], float32$")

    def test_pictures_group_by_the_parts_of_a_block(self):
        words = ("--group-by", "module", "--format", "folded", "-o", "-")
        folded = self.text("flamegraph", self.save(model()), *words)
        tops = {line.split(";")[0] for line in folded.splitlines()}
        self.assertEqual(tops, {"embed", "layers.*.mlp", "outside any module"})

    def test_a_comparison_shows_the_change_by_module(self):
        sides = self.save(model(), "before.pickle"), self.save(model(rows=512), "after.pickle")
        changes = self.json("compare", *sides)["modules"]
        mlp = {"name": "Net.layers.*.mlp", "before": 6 * MIB, "after": 9 * MIB // 2}
        self.assertEqual(changes[0], mlp)
        text = self.text("compare", *sides, "--format", "text")
        self.assertRegex(text, r"-1.50 MiB +layers\.\*\.mlp\n.* the rest")

    def test_a_plain_snapshot_says_how_to_get_names(self):
        plain = FIXTURES / "recorded" / "critic.pickle.gz"
        self.assertIsNone(self.device(plain)["modules"])
        self.assertIsNone(self.json("compare", plain, self.save(model()))["modules"])
        self.assertIn("snapviz record", self.text("summary", plain, "--group-by", "module"))

    def test_a_name_stays_text(self):
        path = self.save(model(name="<b>|\x1b[2J"))
        self.assertNotIn("\x1b", self.text("summary", path, "--group-by", "module"))
        markdown = self.text("summary", path, "--group-by", "module", "--format", "markdown")
        self.assertNotIn("<b>|", markdown)

    def test_memory_outside_pytorch_is_no_headroom(self):
        path = self.save(model(total_memory=1024 * MIB, peak_reserved=124 * MIB, outside=700 * MIB))
        self.assertRegex(
            " ".join(self.text("summary", path).split()), "200 MiB of 1.00 GiB.*700 MiB"
        )
