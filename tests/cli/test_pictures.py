"""Pictures that stand alone, as SVG and PNG."""

import re
import struct
import xml.etree.ElementTree as ElementTree
import zlib

from harness import ProgramTest, bundled, example

VIEWS = ("timeline", "segments", "flamegraph")
FAILURE_RED = "#e23c48"
WHITE = "#ffffff"


def predicted(kind, left, above, corner):
    """What a PNG's filter of this kind expects a byte to be."""
    nearest = min((left, above, corner), key=lambda byte: abs(left + above - corner - byte))
    return (0, left, above, (left + above) // 2, nearest)[kind]


class Png:
    def __init__(self, content):
        assert content.startswith(b"\x89PNG")
        self.width, self.height = struct.unpack(">II", content[16:24])
        packed, at = b"", 8
        while at < len(content):
            length, kind = struct.unpack(">I4s", content[at : at + 8])
            packed += content[at + 8 : at + 8 + length] * (kind == b"IDAT")
            at += length + 12
        self.filtered = zlib.decompress(packed)

    def corner(self, width, height):
        """The colours of the top left pixels, by row."""
        above, rows = bytes(3 * width + 3), []
        for y in range(height):
            start = y * (3 * self.width + 1)
            kind, row = self.filtered[start], bytearray(3)
            for x, byte in enumerate(self.filtered[start + 1 : start + 1 + 3 * width]):
                row.append((byte + predicted(kind, row[x], above[x + 3], above[x])) % 256)
            rows.append([f"#{row[x : x + 3].hex()}" for x in range(3, len(row), 3)])
            above = row
        return rows


def words_of(svg):
    return " ".join(text for node in svg if node.tag.endswith("text") for text in node.itertext())


def filled(svg, color):
    return [node for node in svg if node.tag.endswith("rect") and node.get("fill") == color]


class Pictures(ProgramTest):
    def svg(self, *words):
        return ElementTree.fromstring(self.text(*words, "--format", "svg", "-o", "-"))

    def png(self, *words):
        self.call(*words, "-o", "picture.png")
        return (self.folder / "picture.png").read_bytes()

    def every_picture(self):
        crash = bundled("fragmentation")
        return [
            *((view, crash) for view in VIEWS),
            ("compare", example("leak"), crash),
            ("what-if", crash),
            ("what-if", crash, "--conf", "expandable_segments:True"),
        ]

    def test_what_if_draws_the_need_of_a_run_that_died_early(self):
        crash = bundled("finetune-oom")
        need = self.device(crash)["ooms"][0]["needed"] / (1 << 30)
        drawn = "".join(self.svg("what-if", crash, "--capacity", "60GiB").itertext())
        self.assertIn(f"the whole step needs about {need:.1f} GiB", drawn)

    def test_a_png_is_twice_the_size_of_the_svg(self):
        for words in self.every_picture():
            svg, png = self.svg(*words), Png(self.png(*words))
            size = [2 * float(svg.get(side)) for side in ("width", "height")]
            self.assertEqual([png.width, png.height], size, words)

    def test_a_png_repeats_to_the_byte_and_is_named_after_its_input(self):
        first = self.png("timeline", bundled("leak"), "-j", 1)
        self.call("timeline", bundled("leak"), "--format", "png", "-j", 4)
        self.assertEqual((self.folder / "leak.timeline.png").read_bytes(), first)

    def test_a_png_has_the_shapes_and_letters_of_the_svg(self):
        words = ("segments", bundled("fragmentation"))
        svg = self.svg(*words)
        left, top = map(float, svg.get("viewBox").split()[:2])
        (bar,) = filled(svg, FAILURE_RED)
        x, y = int(2 * (float(bar.get("x")) - left)), int(2 * (float(bar.get("y")) - top))
        rows = Png(self.png(*words)).corner(x + 1, y + 1)
        self.assertEqual([rows[0][0], rows[y][x - 1], rows[y][x]], [WHITE, WHITE, FAILURE_RED])
        headline = [color for row in rows[40:80] for color in row]
        self.assertGreater(headline.count("#1b2230"), 300)
        self.assertGreater(len(set(headline)), 20, "letters have smooth edges")

    def test_each_view_has_the_headline_and_after_a_crash_what_to_do(self):
        for name in ("training", "leak", "fragmentation"):
            finding = self.device(bundled(name))["findings"][0]
            for view in VIEWS:
                words = words_of(self.svg(view, bundled(name)))
                self.assertIn(finding["text"], words)
                self.assertEqual("What to do" in words, name == "fragmentation")
                self.assertEqual("t the OOM" in words, name == "fragmentation")

    def test_the_failed_request_is_to_scale_beside_the_largest_hole(self):
        oom = self.device(bundled("fragmentation"))["ooms"][-1]
        svg = self.svg("segments", bundled("fragmentation"))
        (request,) = filled(svg, FAILURE_RED)
        frame = next(node for node in svg if node.get("stroke-dasharray")).get("d")
        left, right = float(frame[1:].split()[0]), float(frame.split("H")[1].split("V")[0])
        self.assertEqual(left, float(request.get("x")))
        share = (right - left) / float(request.get("width"))
        self.assertAlmostEqual(share, oom["largest_free_block"] / oom["size"], places=3)
        self.assertRegex(words_of(svg), r"pinned by [\d.]+ \w+ from \w+\.py:\d+")
        self.assertIn("Failed request", self.text("segments", bundled("fragmentation"), "-o", "-"))
        at_peak = self.svg("segments", bundled("fragmentation"), "--at", "peak")
        self.assertEqual(filled(at_peak, FAILURE_RED), [])

    def test_the_timeline_of_a_dead_run_goes_on_with_an_estimate(self):
        def parts(*words):
            return {node.get("class"): node for node in self.svg("timeline", *words)}

        oom = self.device(bundled("fragmentation"))["ooms"][-1]
        drawn = parts(bundled("fragmentation"))
        bottom = float(drawn["sv-plot"].get("y")) + float(drawn["sv-plot"].get("height"))
        need, capacity = (
            bottom - min(map(float, re.findall(r"[ V]([\d.]+)", drawn[part].get("d"))))
            for part in ("sv-completion", "sv-capacity")
        )
        self.assertAlmostEqual(need / capacity, oom["needed"] / oom["reachable"], delta=0.01)
        self.assertNotIn("sv-completion", parts(bundled("training")))
        self.assertNotIn("sv-completion", parts(bundled("fragmentation"), "-s"))
        self.assertNotIn("sv-completion", parts(bundled("fragmentation"), "--to", 1000))

    def test_a_crash_does_not_look_like_a_saving(self):
        svg = self.svg("compare", bundled("training"), bundled("fragmentation"))
        self.assertEqual(len(filled(svg, FAILURE_RED)), 1)
        self.assertIn("or not reached after", words_of(svg))

    def test_the_title_is_in_every_picture_and_text(self):
        title = "Run <7> & more"
        for words in self.every_picture():
            self.assertTrue(title in words_of(self.svg(*words, "--title", title)), words)
        leak = example("leak")
        for words in (("summary", leak), ("check", leak), ("compare", leak, leak)):
            text = self.text(*words, "--title", title, "--format", "text")
            self.assertEqual(text.splitlines()[0], title)
        markdown = self.text("what-if", leak, "--title", title, "--format", "markdown")
        self.assertEqual(markdown.splitlines()[0], "### Run &lt;7&gt; &amp; more")

    def test_characters_that_the_font_lacks_are_boxes(self):
        def drawn(title):
            return self.png("flamegraph", example("leak"), "--title", title)

        self.assertEqual(drawn("显存 🙂"), drawn("\x7f\u202e \udcff"))
        self.assertNotEqual(drawn("é"), drawn("ж"))
        self.assertLess(Png(drawn("W" * 50_000)).height, 2000)
