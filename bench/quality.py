"""Prints the quality table: Quietude at the largest reduction, beside other denoisers, on the scenes."""

import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench import table
from bench.audio import read
from bench.peers import PEERS
from bench.product import METHODS, MODES, NETWORK_ALONE, Product, argument_parser
from bench.scenes import Scenes, digest
from bench.scores import Scores, score

INPUT = "input"
OURS = {f"{method}-{mode}": (method, mode) for method in (*METHODS, NETWORK_ALONE) for mode in MODES}
ROWS = (INPUT, *OURS, *PEERS)


def score_file(scenes: Scenes, folder: Path, name: str) -> Scores:
    return score(read(scenes.clean / name), read(folder / name))


def score_peer(scenes: Scenes, peer: str, name: str) -> Scores:
    return score(read(scenes.clean / name), PEERS[peer].denoise(read(scenes.noisy / name)))


def score_all(scenes: Scenes, scorer: Callable[[str], Scores]) -> list[Scores]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(scorer, scenes.names))


def cached(scenes: Scenes, name: str, scorer: Callable[[str], Scores]) -> list[Scores]:
    """Scores that change only with the scenes, the peers' versions or the code that runs and scores them."""
    sources = [Path(__file__).with_name(file) for file in ("peers.py", "scores.py", "requirements.txt")]
    path = scenes.folder / f"{name}.{digest(*sources)}.json"
    if not path.exists():
        path.write_text(json.dumps(score_all(scenes, scorer)))
    return [Scores(*values) for values in json.loads(path.read_text())]


def measure(product: Product, scenes: Scenes, name: str) -> tuple[str, list[Scores]]:
    """A row's title, and its scores for each scene."""
    if name == INPUT:
        return "Noisy input", cached(scenes, name, partial(score_file, scenes, scenes.noisy))
    if name in PEERS:
        return PEERS[name].title, cached(scenes, name, partial(score_peer, scenes, name))
    method, mode = OURS[name]
    title = "Auto's network alone" if method == NETWORK_ALONE else f"**{method.capitalize()}**"
    with TemporaryDirectory() as scratch:
        output = Path(scratch, "output")
        product.denoise_fully(scenes.noisy, output, method, mode)
        scores = score_all(scenes, partial(score_file, scenes, output))
    return f"{title}, {'`--stream`' if mode == 'stream' else 'whole file'}", scores


def main() -> None:
    parser = argument_parser("quality", __doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"names or patterns from: {', '.join(ROWS)}")
    args = parser.parse_intermixed_args()
    for pattern in args.rows:
        if not any(fnmatch(name, pattern) for name in ROWS):
            parser.error(f"no row is named {pattern}; choose from {', '.join(ROWS)}")
    chosen = [name for name in ROWS if any(fnmatch(name, pattern) for pattern in args.rows)]
    product, scenes = Product.ready(args.built), Scenes(args.corpus)

    table.header("Denoiser", "PESQ", "ESTOI", "SI-SDR (dB)", *(f"{kind.capitalize()} noise" for kind in scenes.classes))
    for name in chosen or [name for name in ROWS if not name.startswith(NETWORK_ALONE)]:
        title, scores = measure(product, scenes, name)
        classes = (" / ".join(means([scores[index] for index in members])) for members in scenes.classes.values())
        table.row(title, *means(scores), *classes)


def means(scores: list[Scores]) -> list[str]:
    mean = Scores(*np.mean(scores, axis=0))
    return [f"{mean.pesq:.2f}", f"{mean.estoi:.3f}", f"{mean.si_sdr_db:.1f}"]


if __name__ == "__main__":
    main()
