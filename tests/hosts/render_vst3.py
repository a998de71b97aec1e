"""Render a folder of WAV files through the VST3, as float WAVs of the same names and lengths, for scoring."""

from pathlib import Path

from hosting import METHODS, Vst3, argument_parser, read, write


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--method", type=str.capitalize, choices=METHODS)
    parser.add_argument("--lambda", dest="sparsity", metavar="X")
    parser.add_argument("--reduction", metavar="DB|max")
    args = parser.parse_args()

    files = sorted(path for path in args.input.glob("*") if path.suffix.lower() == ".wav")
    if not files:
        parser.error(f"there is no WAV file in {args.input}")
    if args.output.resolve() == args.input.resolve():
        parser.error("the output folder is the input folder")

    plugin = Vst3(args.bundle)
    for name, text in (("Method", args.method), ("Lambda", args.sparsity), ("Reduction", args.reduction)):
        if text is not None:
            plugin.set(name, text)
        print(f"{name}: {plugin.text(name)}")
    args.output.mkdir(parents=True, exist_ok=True)
    for path in files:
        audio, rate = read(path)
        write(args.output / path.name, plugin.render(audio, rate), rate)
    print(f"Rendered {len(files)} files into {args.output}")


if __name__ == "__main__":
    main()
