"""Markdown for the suites' results."""

from collections.abc import Sequence


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a table whose first column names the rows and whose others hold figures."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    print(f"### {title}\n")
    for name, *figures in [header, rule, *rows]:
        cells = [figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True)]
        print("| " + " | ".join([name.ljust(widths[0]), *cells]) + " |")
    print(flush=True)
