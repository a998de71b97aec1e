"""Markdown tables, printed a row at a time."""


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    print("|" + "---|" * len(titles))
