"""Runs the code of the manual's page on Python."""

import re
import unittest
from pathlib import Path

from support import needed

PAGE = Path(__file__).parents[3] / "docs/python.md"


class Manual(unittest.TestCase):
    def test_each_block_runs(self):
        needed("torch"), needed("jax")
        blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
        self.assertGreater(len(blocks), 2)
        for number, block in enumerate(blocks):
            with self.subTest(number):
                exec(block, {"__name__": __name__})  # noqa: S102
