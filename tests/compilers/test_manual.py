"""The README's example in each language, built by the manual's own commands."""

import re
import shutil
import unittest

import dxc
from harness import BUILD, HERE, SHADERS, Case, calls_of, stack_of, values_of

MANUAL = (HERE.parents[1] / "docs/shaders.md").read_text()
PARTICLE = {"position": [0.5, 1, 0], "mass": -0.125, "velocity": [0, 2, 0], "burn_rate": 0.5}


class Example(Case):
    def build(self, suffix: str) -> str:
        """Gives the source's text."""
        for file in SHADERS.iterdir():
            shutil.copy(file, self.folder)
        source = (SHADERS / f"particles.{suffix}").read_text()
        (command,) = re.findall(rf"^\w+ -.* particles\.{suffix} .*", MANUAL, re.M)
        compiler, *words = command.split()
        if compiler == "dxc":
            self.assertEqual(command, f"{dxc.COMMANDS['particles.spv']} -Fo particles.spv")
            shutil.copy(dxc.FIXTURES / "particles.spv", self.folder)
        else:
            self.call(BUILD / "tools/bin/glslang" if compiler == "glslang" else compiler, *words)
        return source

    def test_it_gives_the_readmes_report_in_each_language(self) -> None:
        for suffix in "comp", "hlsl", "slang":
            with self.subTest(suffix=suffix):
                lines = self.build(suffix).splitlines()
                inner, outer = (
                    next(n for n, line in enumerate(lines, 1) if text in line)
                    for text in ("DebugAssert(", "= integrate(")
                )
                (hit,) = self.watch([], BUILD / "bin/shaderbreak-demo", "particles.spv").values()
                self.assertEqual(calls_of(hit), [("integrate", inner), ("main", outer)])
                self.assertEqual(values_of(stack_of(hit)[0]), {"p": PARTICLE, "dt": 0.5})
                self.assertEqual(values_of(stack_of(hit)[1])["p"], PARTICLE)
                heading = f"\nparticles.{suffix}:{inner}: DebugBreak in integrate(), hit 1 time\n"
                self.assertIn(heading, self.out)


if __name__ == "__main__":
    unittest.main()
