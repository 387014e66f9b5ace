# PyInstaller's recipe. It builds for the system that runs it: see docs/shipping.md.
# The result is a folder, since one file would unpack itself at every start.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
import contents

name = contents.FOLDER_NAME
analysis = Analysis(
    ["main.py"],
    # Commands and many names are imported only when they are asked for.
    hiddenimports=[
        module
        for package in ("inputd", "inputd_client", "inputd_protocol")
        for module in contents.modules_of(package)
    ]
    + collect_submodules("rich._unicode_data"),
    excludes=contents.LEFT_OUT,
    datas=collect_data_files("inputd") + contents.sdl_lines(Path(workpath)),
    # The commands are found by listing their folder. The LGPL wants pygame to be replaceable.
    module_collection_mode={"inputd.cli": "pyz+py", "pygame": "pyc"},
)
binaries = contents.needed(analysis.binaries)
datas = [each for each in analysis.datas if not each[0].endswith(".ttf")]
program = EXE(PYZ(analysis.pure), analysis.scripts, name="inputd", exclude_binaries=True, upx=False)
COLLECT(program, binaries, datas, name=name, upx=False)
contents.finish(Path(DISTPATH, name), [*analysis.pure, *binaries])
