"""Draws run times as an SVG bar chart: one panel a group of programs, one bar an engine."""

from collections.abc import Mapping
from html import escape

WIDTH, LABELS, BARS, ROW = 640, 140, 440, 22


def bar_chart(panels: Mapping[str, Mapping[str, float]]) -> str:
    """Each panel maps engines to multiples of native time. A dashed line marks native."""
    shapes = []
    y = 0

    def text(x: float, content: str, style: str = "") -> None:
        shapes.append(f'<text x="{x:.0f}" y="{y + 13}" {style}>{escape(content)}</text>')

    for title, ratios in panels.items():
        y += ROW // 2
        text(10, f"{title}: run time as a multiple of native (geomean)", 'font-weight="bold"')
        top = y = y + ROW
        scale = BARS / max(1, *ratios.values())
        for engine, ratio in ratios.items():
            colour = "#d9822b" if engine.startswith("ingot") else "#9aa7b4"
            size = f'width="{ratio * scale:.0f}" height="{ROW - 5}"'
            shapes.append(f'<rect x="{LABELS}" y="{y}" {size} fill="{colour}"/>')
            text(LABELS - 8, engine, 'text-anchor="end"')
            text(LABELS + max(1, ratio) * scale + 6, f"{ratio:.2f}")
            y += ROW
        line = f"M{LABELS + scale:.0f} {top - 2}V{y - 2}"
        shapes.append(f'<path d="{line}" stroke="black" stroke-dasharray="3"/>')
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + ROW // 2}" '
            'font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
