"""Reads the lines that snapviz tells users to type, and runs them as they stand."""

import gc
import re
from pathlib import Path

import torch

TEXT = (Path(__file__).resolve().parents[1] / "fixtures" / "instructions.txt").read_text()
LINES = {
    title: body.splitlines()
    for title, body in re.findall(r"^== (.*)\n((?:(?!== ).*\n)*)", TEXT, re.M)
}


def is_option(line):
    return line.partition("  # ")[0].endswith(",")


def run(title, body="", **variables):
    """Runs a case's statements, with `body` below the last, and returns the variables."""
    variables = {"torch": torch, "F": torch.nn.functional} | variables
    statements = [line for line in LINES[title] if not is_option(line)]
    exec("\n".join([*statements, body]), variables)
    return variables


def value(title, **variables):
    """Of the expression that is a case's last line."""
    variables = run(title, **variables)
    return eval(LINES[title][-1], variables)


def options(title, place="", **variables):
    """The keyword arguments of a case whose comments mention `place`."""
    variables = dict(variables)
    exec("\n".join(line for line in LINES[title] if line.startswith("from ")), variables)
    lines = [line for line in LINES[title] if is_option(line) and place in line]
    assert lines, f"{title} has no options for {place}"
    return eval("dict(" + "\n".join(lines) + "\n)", variables)


def peak_of(program):
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    program()
    return torch.cuda.max_memory_allocated() - before
