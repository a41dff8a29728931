"""What src/cli/record/record.c passes down. It is read at once, since the program may change its
environment."""

import os

FOLDER = os.environ["SNAPVIZ_RECORD_FOLDER"]
ROSTER = os.environ["SNAPVIZ_RECORD_ROSTER"] + os.uname().nodename
MAX_ENTRIES = int(os.environ["SNAPVIZ_RECORD_MAX_ENTRIES"])
STACKS = os.environ["SNAPVIZ_RECORD_STACKS"]
STEPS = int(os.environ["SNAPVIZ_RECORD_STEPS"])
THEN_EXIT = os.environ["SNAPVIZ_RECORD_THEN_EXIT"] == "1"
IS_QUIET = os.environ["SNAPVIZ_RECORD_QUIET"] == "1"
