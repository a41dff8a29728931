"""The manual's sessions print what it quotes, its links lead somewhere, and its lists are whole."""

import re
import shlex
import shutil
import subprocess
import sys

from harness import FIXTURES, ROOT, SNAPVIZ, ProgramTest, bundled

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def session(page):
    """Yields each command of a page's console blocks, with the lines that it is said to print."""
    text = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.S))
    for part in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, *lines = part.splitlines()
        yield shlex.split(command), lines


def pattern_of(lines):
    """A line of three dots stands for any number of lines."""
    return "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Sessions(ProgramTest):
    def follow(self, page):
        self.folder = self.folder / page.stem
        shutil.copytree(ROOT / "examples" / "snapshots", self.folder / "examples" / "snapshots")
        steps = list(session(page))
        self.assertTrue(steps)
        for (program, *words), lines in steps:
            if program == "cd":
                self.folder /= words[0]
                continue
            with self.subTest(" ".join(words)):
                self.assertEqual(program, "snapviz")
                # Each gate that the manual shows is one that fails.
                printed = self.text(*words, status=1 if words[0] == "check" else 0)
                printed = printed.replace("\N{NO-BREAK SPACE}", " ")
                self.assertTrue(re.fullmatch(pattern_of(lines), printed), printed)
                if words[-1].endswith(".png"):
                    self.assertTrue((self.folder / words[-1]).read_bytes().startswith(b"\x89PNG"))
                    self.assertIn(f"(pictures/{words[-1]})", page.read_text())

    def test_the_readme(self):
        self.follow(ROOT / "README.md")

    def test_the_tutorial(self):
        self.follow(DOCS / "tutorial.md")

    def test_the_page_on_running_out_of_memory(self):
        self.follow(DOCS / "out-of-memory.md")

    def test_the_rerun_follows_the_plan_and_peaks_where_that_said(self):
        plan = self.device(bundled("finetune-oom"))["plan"]
        self.assertEqual(plan["changes"], ["micro_batches=4"])
        rerun = self.summary(bundled("finetune-fits"))
        self.assertEqual(rerun["allocator_settings"]["PYTORCH_CUDA_ALLOC_CONF"], plan["conf"])
        (device,) = rerun["devices"]
        self.assertEqual(device["ooms"], [])
        for peak in plan["peak_after"], device["peak"]["allocated"]:
            self.assertEqual(f"{peak / 2**30:.1f}", "35.2")


class Reference(ProgramTest):
    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https:)(.*?)\)", prose(page)):
                with self.subTest(page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual(
            [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme], []
        )

    def test_every_json_key_is_listed(self):
        listed = set(re.findall(r'"(\w+)"', (DOCS / "json.md").read_text()))
        table = (ROOT / "src" / "model" / "summary_fields.c").read_text()
        keys = set(re.findall(r'\{"(\w+)", FIELD_', table))
        export = ROOT / "src" / "render" / "export"
        for source in *export.glob("*_json.c"), export / "events_list.c":
            keys.update(re.findall(r'\(&?json, "(\w+)"', source.read_text()))
        self.assertGreater(len(keys), 100)
        self.assertEqual(keys - listed, set())

    def test_every_change_is_listed(self):
        table = (ROOT / "src" / "changes" / "kinds" / "change.h").read_text()
        names = set(re.findall(r'ROW\(\w+, +"(\w+)"', table))
        self.assertIn("checkpoint", names)
        listed = re.findall(r"^\| `(\w+)", (DOCS / "savings.md").read_text(), re.M)
        self.assertEqual(set(listed), names)

    def test_the_tables_of_accuracy_are_those_that_the_script_prints(self):
        tables = subprocess.check_output(
            [sys.executable, FIXTURES / "accuracy.py", SNAPVIZ], text=True
        )
        for table in tables.split("\n\n"):
            self.assertTrue(table in (DOCS / "accuracy.md").read_text(), table)
