"""The package, `install`, `uninstall`, `doctor`, and settings in the registry, under Wine."""

import json
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from harness import BUILD, DEMO, DRIVE, Case, windows_path

MANIFEST = "share/vulkan/implicit_layer.d/VkLayer_shaderbreak.json"
USER, MACHINE = (rf"{hive}\SOFTWARE\Khronos\Vulkan" for hive in ("HKCU", "HKLM"))
LAYERS = r"\ImplicitLayers"


class Install(Case):
    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(tempfile.mkdtemp(prefix="un packed ", dir=DRIVE))
        cls.addClassCleanup(shutil.rmtree, folder)
        subprocess.run(["cpack", "-B", folder], cwd=BUILD, check=True, capture_output=True)
        [archive] = folder.glob("*.zip")
        zipfile.ZipFile(archive).extractall(folder)
        cls.tree = archive.with_suffix("")
        cls.cli = windows_path(cls.tree / "bin/shaderbreak.exe")
        cls.manifest = windows_path(cls.tree / MANIFEST)

    def tearDown(self) -> None:
        for key in (USER, MACHINE + LAYERS, rf"{MACHINE}\Settings"):
            self.start("reg", "delete", key, "/f", elevated=True).communicate()

    def add(self, key: str, name: str, value: int = 0) -> None:
        words = ["reg", "add", key, "/f", "/t", "REG_DWORD", "/d", str(value), "/v", name]
        self.say(0, *words, elevated=True)

    def entries(self, key: str) -> dict[str, str]:
        listing, _ = self.start("reg", "query", key + LAYERS, elevated=True).communicate()
        rows = [line.strip().split("    ") for line in listing.decode().splitlines()]
        return {row[0]: row[2] for row in rows if len(row) == 3}

    def test_the_package_passes_doctor(self) -> None:
        self.assertIn("Run 'shaderbreak install'", self.say(0, self.cli, "doctor"))
        self.say(0, self.cli, "install")
        said = self.say(0, self.cli, "doctor")
        self.assertIn("1 of 1 device passed; 0 errors", said)
        self.assertIn("ok       implicit manifest", said)
        self.assertIn("pause: the shader waited, showed its values", said)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_user_installs_and_uninstalls(self) -> None:
        others = {r"C:\other\VkLayer_other.json": "0x0", r"C:\VkLayer_shaderbreak.txt": "0x0"}
        for name in (*others, r"C:\old\VkLayer_shaderbreak.json"):
            self.add(USER + LAYERS, name)
        self.add(USER + LAYERS, self.manifest, 1)
        self.set("VK_SHADERBREAK_ENABLE", "1")
        self.assertIn("No assert fired", self.say(1, DEMO))

        self.assertIn(r"Unregistered C:\old", self.say(0, self.cli, "install"))
        self.assertIn("Already registered for this user", self.say(0, self.cli, "install"))
        self.assertEqual(self.entries(USER), others | {self.manifest: "0x0"})
        self.assertEqual(self.entries(MACHINE), {})
        self.assertIn("777", self.say(0, DEMO))
        # A 32-bit program reads the same key of the user's, and its loader goes by this.
        self.assertEqual(
            json.loads((self.tree / MANIFEST).read_text())["layer"]["library_arch"], "64"
        )

        self.say(0, self.cli, "uninstall")
        self.assertIn("Nothing was registered", self.say(0, self.cli, "uninstall"))
        self.assertEqual(self.entries(USER), others)

    def test_the_loader_is_given_only_paths_that_it_can_read(self) -> None:
        tree = shutil.copytree(self.tree, self.folder / "tree")
        cli = windows_path(tree / "bin/shaderbreak.exe")
        self.assertIn("1 hit at 1 site", self.say(1, cli, "run", DEMO))
        self.add(USER + LAYERS, windows_path(tree / MANIFEST))
        self.assertIn("outside ASCII", self.say(0, cli, "doctor"))
        self.assertNotIn("ASCII", self.say(0, cli, "install"))
        self.assertIn("Already registered", self.say(0, cli, "install"))
        self.set("VK_SHADERBREAK_ENABLE", "1")
        self.assertIn("777", self.say(0, DEMO))

    def test_an_administrator_installs_for_all(self) -> None:
        self.say(0, self.cli, "install")
        said = self.say(0, self.cli, "install", elevated=True)
        self.assertIn("let no other user change its folder", said)
        self.assertIn("Already registered for all users", self.say(0, self.cli, "install"))
        self.assertEqual(self.entries(MACHINE), {self.manifest: "0x0"})
        self.assertEqual(self.entries(USER), {})
        self.assertEqual(self.entries(MACHINE.replace("Khronos", r"Wow6432Node\Khronos")), {})

        self.set("VK_SHADERBREAK_ENABLE", "1")
        self.set("VK_SHADERBREAK_LOG", "log.jsonl")
        said = self.say(0, DEMO, elevated=True)
        self.assertIn("777", said)
        self.assertIn("VK_SHADERBREAK_LOG is ignored", said)
        self.assertFalse((self.folder / "log.jsonl").exists())

        self.assertIn("as an administrator", self.say(2, self.cli, "uninstall"))
        self.say(0, self.cli, "uninstall", elevated=True)
        self.assertEqual(self.entries(MACHINE), {})

    def test_settings_files_are_searched_in_order(self) -> None:
        def chosen(elevated: bool = False) -> list[str]:
            self.say(0, DEMO, elevated=elevated)
            return [log.unlink() or log.stem for log in list(self.folder.glob("*.jsonl"))]

        for name in ("vk_layer_settings", "named", "user", "machine"):
            (self.folder / f"{name}.txt").write_text(f"nsdi_shaderbreak.log = {name}.jsonl\r\n")
        self.say(0, self.cli, "install", elevated=True)
        self.set("VK_SHADERBREAK_ENABLE", "1")
        self.add(rf"{MACHINE}\Settings", r"C:\absent\vk_layer_settings.txt")
        self.add(rf"{MACHINE}\Settings", windows_path(self.folder / "named.txt"), 1)
        self.assertEqual(chosen(), ["vk_layer_settings"])
        self.set("VK_LAYER_SETTINGS_PATH", windows_path(self.folder / "named.txt"))
        self.assertEqual(chosen(), ["named"])
        self.add(rf"{USER}\Settings", windows_path(self.folder / "user.txt"))
        self.assertEqual(chosen(), ["user"])
        self.assertEqual(chosen(elevated=True), [])
        self.add(rf"{MACHINE}\Settings", windows_path(self.folder / "machine.txt"))
        self.assertEqual(chosen(), ["machine"])
        self.assertEqual(chosen(elevated=True), ["machine"])

    def test_a_stripped_shader_finds_its_debug_module(self) -> None:
        self.say(0, self.cli, "strip", "particles.spv", "-o", "particles.spv", "--symbols", "sym")
        symbols = f"symbols={windows_path(self.folder / 'sym')}"
        self.assertIn("particles.comp:", self.say(1, self.cli, "run", "--set", symbols, DEMO))
        self.assertNotIn("particles.comp:", self.say(1, self.cli, "run", DEMO))


if __name__ == "__main__":
    unittest.main()
