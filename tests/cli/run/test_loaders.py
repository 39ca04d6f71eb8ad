"""`shaderbreak run` finds its layer and places it, with the SDK's loader and the system's."""

import os
import re
import shutil
import subprocess
import unittest

from harness import BUILD, CLI, LAYERS, NEW_LOADER, OLD_LOADER, OURS, Case, subject

CAPTURE = "VK_LAYER_LUNARG_gfxreconstruct"


class Loaders(Case):
    def chains(self) -> list[list[str]]:
        """Each loader's layers, from the application down, in a run that reports its hit."""
        self.env["VK_LOADER_DEBUG"] = "layer"
        found = []
        for loader in (NEW_LOADER, OLD_LOADER):
            said = self.run_cli(1, *subject(loader=loader))
            self.assertIn("1 hit at 1 site; 1 shader watched", said)
            stack = said.split("vkCreateDevice layer callstack")[1].split("<Device>")[0]
            names = re.findall(r"(?m) (VK_LAYER_\w+)$", stack)
            found.append([name for name in names if "MESA" not in name])
        return found

    def test_the_build_tree_needs_no_variables(self) -> None:
        self.assertEqual(self.chains(), [[OURS]] * 2)

    def test_an_installed_tree_can_be_moved_and_linked_to(self) -> None:
        install = [os.environ["CMAKE"], "--install", BUILD, "--prefix", self.folder / "prefix"]
        subprocess.run(install, check=True, capture_output=True)
        tree = (self.folder / "prefix").rename(self.folder / "moved tree")
        self.cli = self.folder / "link"
        self.cli.symlink_to(tree / "bin/shaderbreak")
        self.assertEqual(self.chains(), [[OURS]] * 2)
        self.assertIn(f"Library: {tree}/", re.sub(" +(?=/)", " ", self.run_cli(1, *subject())))
        self.assertTrue(list(tree.glob("share/doc/*/docs/log.schema.json")))

        shutil.rmtree(tree / "share/shaderbreak")
        self.assertIn("manifest is missing", self.run_cli(2, "true"))
        next(tree.glob("lib*/**/libVkLayer_shaderbreak.so")).unlink()
        self.assertIn("library is missing", self.run_cli(2, "true"))

    def test_another_installation_does_not_take_over(self) -> None:
        other = self.folder / ".local"
        shutil.copytree(LAYERS / "old/share", other / "share")
        (other / "lib").mkdir()
        (other / "lib/libVkLayer_shaderbreak.so").write_text("no library")
        self.assertEqual(self.chains(), [[OURS]] * 2)

    def test_a_capture_tool_stays_and_goes_above(self) -> None:
        self.env["VK_INSTANCE_LAYERS"] = f"{OURS}:{CAPTURE}"
        self.assertEqual(self.chains(), [[CAPTURE, OURS]] * 2)
        self.assertTrue(list(self.folder.glob("*.gfxr")))

    def test_it_does_so_where_the_layer_is_already_on_as_an_implicit_one(self) -> None:
        self.env["VK_INSTANCE_LAYERS"] = CAPTURE
        self.env["XDG_DATA_DIRS"] = f"{LAYERS}/new/share:/usr/share"
        self.env["VK_SHADERBREAK_ENABLE"] = "1"
        self.assertEqual(self.chains(), [[CAPTURE, OURS]] * 2)

    def test_it_does_so_where_the_tree_is_installed_in_the_search_path(self) -> None:
        self.env["VK_INSTANCE_LAYERS"] = CAPTURE
        self.env["XDG_DATA_DIRS"] = f"{BUILD}/share:/usr/share"
        self.assertEqual(self.chains(), [[CAPTURE, OURS]] * 2)

    def test_the_users_layer_path_is_kept(self) -> None:
        self.env["VK_INSTANCE_LAYERS"] = "VK_LAYER_NSDI_spy"
        for name in ("VK_ADD_LAYER_PATH", "VK_LAYER_PATH"):
            self.env[name] = f"{LAYERS}/below/share/vulkan/explicit_layer.d"
            self.assertEqual(self.chains(), [["VK_LAYER_NSDI_spy", OURS]] * 2)

    def test_renderdoc_goes_above(self) -> None:
        for loader in (NEW_LOADER, OLD_LOADER):
            said = self.run_cli(1, "renderdoccmd", "capture", "-w", *subject(loader=loader)[:-1])
            self.assertIn("1 hit at 1 site; 1 shader watched", said)

    def test_a_run_within_a_run_names_the_layer_once(self) -> None:
        self.run_cli(2, CLI, "run", "printenv", "VK_INSTANCE_LAYERS")
        self.assertEqual(self.out, OURS + "\n")


unittest.main()
