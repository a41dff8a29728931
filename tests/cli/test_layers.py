"""Each rule of .ci/layers refuses a tree that breaks it."""

import subprocess
import tempfile
import unittest
from pathlib import Path

LAYERS = Path(__file__).resolve().parents[2] / ".ci/layers"


def check(path, line):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, path).parent.mkdir(parents=True)
        Path(folder, path).write_text(line + "\n")
        return subprocess.run([LAYERS, folder], capture_output=True, text=True, check=False)


class Layers(unittest.TestCase):
    def test_what_runs_the_wrong_way_is_named(self):
        for path, line in [
            ("base/a.c", '#include "model/a.h"'),
            ("program/stacks/a.c", '#include "program/timeline/a.h"'),
            ("changes/edit/a.c", '#include "changes/kinds/a.h"'),
            ("render/text/a.c", '#include "render/picture/a.h"'),
            ("render/payload/a.c", '#include "render/page/a.h"'),
            ("cli/options/a.c", '#include "cli/commands/a.h"'),
            ("load/a.c", '#include "replay/a.h"'),
            ("findings/a.c", '#include "load/a.h"'),
            ("view/a.c", "#include <png.h>"),
            ("load/a.c", "#include <png.h>"),
            ("model/a.c", "#include <cjson/cJSON.h>"),
            ("findings/a.c", "int a = ORIGIN_ALLOCATOR;"),
            ("program/a.c", ""),
        ]:
            with self.subTest(path=path, line=line):
                done = check(path, line)
                self.assertEqual(done.returncode, 1)
                self.assertIn(path, done.stdout)

    def test_what_runs_the_right_way_passes(self):
        for path, line in [
            ("program/timeline/a.c", '#include "program/stacks/a.h"'),
            ("render/picture/a.c", "#include <png.h>"),
            ("load/a.c", "#include <cjson/cJSON.h>"),
            ("cli/main.c", '#include "load/a.h"'),
        ]:
            with self.subTest(path=path, line=line):
                self.assertEqual(check(path, line).returncode, 0)
