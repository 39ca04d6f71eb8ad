"""wgpu and SlangPy, which compile their shaders as they run."""

import os
import unittest
from pathlib import Path

from harness import HERE, Case, line_of, values_of

PYTHON = Path(os.environ["COMPILERS"]) / "bin/python"


class Applications(Case):
    def test_wgpu_stops_in_wgsl(self) -> None:
        line = line_of("blur.wgsl", "in scaled")
        command = [PYTHON, "-B", HERE / "run_wgpu.py", HERE / "blur.wgsl"]
        hits = self.watch([f"--break=blur.wgsl:{line} if global_invocation_id.x == 2"], *command)
        self.assertEqual((self.out, hits[line]["count"]), ("[46, 50, 54, 58]\n", 1))
        inner, outer = hits[line]["samples"][0]["stack"]
        self.assertEqual((inner["function"], outer["function"]), ("scaled", "main"))
        self.assertEqual(values_of(inner), {"value": 12, "factor": 3, "total": 15, "i": 3})
        self.assertEqual(
            values_of(outer), {"sum": 12, "grid": [[[1, 2, 3], [4, 5, 6]]], "step": [0.5, 2]}
        )
        self.assertEqual(
            values_of(outer, "type"),
            {"sum": "u32", "grid": "array<mat2x3<f32>, 1>", "step": "vec2<f32>"},
        )

    def test_slangpy_stops_in_a_kernel(self) -> None:
        line = line_of("blend.slang", "in blend")
        command = [PYTHON, "-B", HERE / "run_slangpy.py", HERE]
        hits = self.watch([f"--break=blend.slang:{line} if a == 1"], *command)
        self.assertEqual((self.out, hits[line]["count"]), ("[1.0, 3.0, 3.0, 4.0]\n", 1))
        values = values_of(hits[line]["samples"][0]["stack"][0])
        self.assertEqual((values["a"], values["difference"]), (1, 8))


if __name__ == "__main__":
    unittest.main()
