"""Make an Ardour 7 project with the VST3, save it, reopen it and export it twice, all without a display.

Needs Debian's `ardour` package. Ardour gets a temporary home folder, so your own settings are not touched.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from hosting import RATE, Audio, argument_parser, expect, lag_samples, level_db, read, scene, si_sdr_db, write

LIBRARIES = Path("/usr/lib/ardour7")
# Half of the default, so that an export shows whether the saved value came back.
REDUCTION_DB = 12


def run(home: Path, *command: str | Path) -> str:
    environment = os.environ | {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "LD_LIBRARY_PATH": str(LIBRARIES),
        "PROJECT_FOLDER": str(home / "project"),
        "REDUCTION_DB": str(REDUCTION_DB),
    }
    done = subprocess.run(command, env=environment, text=True, timeout=300, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def open_and_save(home: Path) -> None:
    output = run(home, "ardour7-lua", Path(__file__).with_name("ardour_project.lua"))
    if "saved with Quietude" not in output:
        sys.exit(f"Ardour did not save a project with the plugin:\n{output}")


def place_audio(project: Path, audio: Audio) -> None:
    """Put `audio` on the track and make it the session's range. Without a display, Lua cannot import a file."""
    tree = ElementTree.parse(project / "project.ardour")
    session = tree.getroot()

    def add(parent: str, tag: str, attributes: dict[str, str]) -> None:
        ElementTree.SubElement(next(session.iterfind(parent)), tag, attributes)

    length = str(audio.shape[1])
    region = {"name": "take", "id": "9000", "type": "audio", "start": "0", "position": "0", "length": length}
    region |= {"channels": str(len(audio)), "opaque": "1", "fade-in-active": "0", "fade-out-active": "0"}
    for index, channel in enumerate(audio):
        name, source = f"take{index}.wav", str(9001 + index)
        write(project / "interchange/project/audiofiles" / name, channel[None], RATE)
        add("Sources", "Source", {"name": name, "type": "audio", "flags": "", "id": source, "channel": "0"})
        region |= {f"source-{index}": source, f"master-source-{index}": source}
    add("Playlists/Playlist", "Region", region)
    extent = {"id": "9100", "name": "session", "start": "0", "end": length, "flags": "IsSessionRange", "locked": "0"}
    add("Locations", "Location", extent)
    session.set("id-counter", "10000")
    tree.write(project / "project.ardour", encoding="UTF-8", xml_declaration=True)


def export(home: Path, name: str) -> Audio:
    run(home, "ardour7-export", "--bitdepth", "float", "--output", home / name, home / "project", "project")
    return read(home / name)[0]


def main() -> None:
    bundle = argument_parser(__doc__).parse_args().bundle
    if not shutil.which("ardour7-lua"):
        sys.exit("ardour7-lua is not installed")
    clean, noisy = scene(2)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        installed = shutil.copytree(bundle, home / ".vst3" / bundle.name)
        # Ardour distrusts a scan that is not at least a second newer than the bundle.
        time.sleep(1.5)
        run(home, LIBRARIES / "ardour-vst3-scanner", installed)
        open_and_save(home)
        place_audio(home / "project", noisy)
        open_and_save(home)
        first, second = export(home, "first.wav"), export(home, "second.wav")

    expect(first.shape == noisy.shape, "the export has the take's length and channels")
    expect(np.array_equal(first, second), "two exports are identical")
    lag = lag_samples(noisy, first)
    expect(lag == 0, f"the export is {lag} samples out of sync")
    gain = si_sdr_db(clean, first) - si_sdr_db(clean, noisy)
    expect(gain > 3, f"the export gains {gain:.1f} dB of SI-SDR")
    pause = np.s_[:, 2 * RATE : 3 * RATE]
    reduction = level_db(noisy[pause]) - level_db(first[pause])
    expect(abs(reduction - REDUCTION_DB) < 1.5, f"a saved Reduction of {REDUCTION_DB} dB takes off {reduction:.1f} dB")


if __name__ == "__main__":
    main()
