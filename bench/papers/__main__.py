"""Reproduce both papers, print the tables of docs/papers.md, and draw its picture."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from bench.product import ROOT, TARGET, argument_parser
from bench.scenes import Scenes

from . import ablation, dictionaries, picture, repeating, solver, training
from .material import Study
from .scores import Row

DOCS = ROOT / "docs"
PICTURE = "repeating-pattern.png"
Experiment = Callable[[Study, str], Iterable[Row]]


def noise_rows(study: Study, experiment: Experiment, noise: str) -> list[Row]:
    """One noise's rows, from the output folder if they are there."""
    path = study.out / experiment.__name__ / f"{experiment.__module__}.{noise}.json"
    if not path.exists():
        rows = [row | {"noise": noise} for row in experiment(study, noise)]
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(rows))
    return json.loads(path.read_text())


def run(study: Study, pool: Executor) -> dict[str, str]:
    """Makes whatever the output folder lacks, and gives every table by its name."""

    def rows(noises: Iterable[str], *experiments: Experiment) -> list[Row]:
        batches = [pool.submit(noise_rows, study, experiment, noise) for noise in noises for experiment in experiments]
        return [row for batch in batches for row in batch.result()]

    (study.out / "models").mkdir(parents=True, exist_ok=True)
    for train, names in ((training.train_speech, training.SEXES), (training.train_noise, training.NOISES)):
        list(pool.map(partial(train, study), [name for name in names if not training.model_path(study, name).exists()]))
    Scenes(study.corpus)  # Made here, so that the workers do not race to write them.
    picture.draw(study, study.out / PICTURE)
    return (
        repeating.tables(rows(repeating.ALL_NOISES, repeating.paper_rows, repeating.product_rows))
        | dictionaries.tables(rows(training.NOISES, dictionaries.paper_rows, dictionaries.product_rows))
        | ablation.tables(rows(ablation.CLASSES, ablation.product_rows))
    )


def update_docs(study: Study, tables: dict[str, str]) -> None:
    """Each table replaces the one under the comment that names it."""
    page = DOCS / "papers.md"
    text = page.read_text(encoding="utf-8")
    text = re.sub(r"(<!-- ([\w-]+) -->\n)(\|.*\n)*", lambda found: f"{found[1]}{tables[found[2]]}\n", text)
    page.write_text(text, encoding="utf-8")
    shutil.copyfile(study.out / PICTURE, DOCS / "images" / PICTURE)


def main() -> None:
    stale = {"all": ("models", "paper_rows", "product_rows"), "product": ("product_rows",), "missing": ()}
    parser = argument_parser("papers", __doc__)
    parser.add_argument("--out", type=Path, default=TARGET / "papers", help="where scores are kept")
    parser.add_argument("--rerun", choices=stale, default="all", help="which kept scores to compute again")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="a tiny subset, which only shows that everything runs")
    size.add_argument("--update-docs", action="store_true", help="also write the results into docs/")
    args = parser.parse_args()
    for needed in ("papers/noizeus", "papers/noisex", "train/index.tsv"):
        if not (args.corpus / needed).exists():
            parser.error(f"{args.corpus} has no {needed}")

    study = Study(args.corpus, args.out / ("quick" if args.quick else "full"), args.quick)
    solver.prepare(args.built)
    for folder in filter(Path.exists, (study.out / name for name in stale[args.rerun])):
        shutil.rmtree(folder)
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        tables = run(study, pool)
    for name, table in tables.items():
        print(f"<!-- {name} -->\n{table}\n")
    print(f"The picture is {study.out / PICTURE}")
    if args.update_docs:
        update_docs(study, tables)


if __name__ == "__main__":
    main()
