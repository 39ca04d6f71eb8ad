"""Pack the VS Code extension: pack_vsix.py FOLDER LICENSE OUTPUT.

A .vsix is a zip file with two lists in it. Writing them here keeps Node.js out of the build.
"""

import json
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""

MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id={name} Version={version} Publisher={publisher}/>
    <DisplayName>{title}</DisplayName>
    <Description>{description}</Description>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value={engine}/>
    </Properties>
    <License>extension/LICENSE.txt</License>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/>
  </Assets>
</PackageManifest>
"""


def main(folder: Path, license_file: Path, output: Path) -> None:
    package = json.loads((folder / "package.json").read_text(encoding="utf-8"))
    manifest = MANIFEST.format(
        title=escape(package["displayName"]),
        description=escape(package["description"]),
        engine=quoteattr(package["engines"]["vscode"]),
        **{key: quoteattr(package[key]) for key in ("name", "version", "publisher")},
    )
    files = {
        "[Content_Types].xml": CONTENT_TYPES.encode(),
        "extension.vsixmanifest": manifest.encode(),
        "extension/LICENSE.txt": license_file.read_bytes(),
    }
    for path in [folder / "package.json", *sorted(folder.glob("*.js"))]:
        files[f"extension/{path.name}"] = path.read_bytes()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # with no date, so that builds are reproducible
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
