"""Measures the product's claims through the `quietude` command, and prints each figure beside its target."""

from pathlib import Path

from bench import table
from bench.claims import layers, repeating, room, voice
from bench.claims.figure import TITLES
from bench.claims.material import Corpus
from bench.product import Product, argument_parser

SECTIONS = {
    section.__name__: section
    for section in (
        repeating.loops,
        voice.clean,
        voice.treble,
        voice.gain,
        voice.telephone,
        room.room,
        layers.layers,
        repeating.ablation,
    )
}


def main() -> None:
    parser = argument_parser("claims", __doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(SECTIONS)}")
    parser.add_argument("--picture", type=Path, metavar="PNG", help="also draw one split into layers")
    args = parser.parse_intermixed_args()
    if unknown := set(args.sections) - SECTIONS.keys():
        parser.error(f"no section is named {', '.join(sorted(unknown))}; choose from {', '.join(SECTIONS)}")
    product, corpus = Product.ready(args.built), Corpus(args.corpus)

    for name in args.sections or SECTIONS:
        print(f"### {name.capitalize()}\n\n{SECTIONS[name].__doc__}.\n")
        table.header(*TITLES)
        for figure in SECTIONS[name](product, corpus):
            table.row(*figure.cells())
        print()
    if args.picture:
        layers.draw(product, corpus, args.picture)


if __name__ == "__main__":
    main()
