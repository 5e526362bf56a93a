"""The benchmark's chart."""

from html import escape

_LEFT, _WIDTH, _ROW, _TOP = 330, 380, 26, 44


def bar_chart(title: str, bars: list[tuple[str, float]]) -> str:
    """An SVG of ratios, with a line at 1."""
    unit, height = _WIDTH / max(1.0, *(ratio for _, ratio in bars)), _TOP + _ROW * len(bars) + 28
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<path d="M{_LEFT + unit:.0f} {_TOP - 6}V{height - 26}" stroke="#999" stroke-dasharray="4 3"/>',
        f'<text x="{_LEFT + unit:.0f}" y="{height - 10}" text-anchor="middle" fill="#555">hand-written</text>',
        f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for number, (label, ratio) in enumerate(bars):
        top = _TOP + _ROW * number
        parts += [
            f'<text x="{_LEFT - 8}" y="{top + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{ratio * unit:.0f}" height="18" fill="#3b6ea5"/>',
            f'<text x="{_LEFT + ratio * unit + 6:.0f}" y="{top + 14}">{ratio:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
