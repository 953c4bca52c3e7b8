"""What tmux captured with attributes, as runs of like-styled text."""
import re
from typing import NamedTuple

ATTRIBUTES = {1: "bold", 2: "dim", 4: "underline", 7: "reverse"}
ATTRIBUTES_OFF = {22: {"bold", "dim"}, 24: {"underline"}, 27: {"reverse"}}
COLOUR_NAMES = "black red green yellow blue magenta cyan white".split()


class Style(NamedTuple):
    attributes: frozenset[str] = frozenset()
    colour: int | None = None
    ground: int | None = None

    def __str__(self) -> str:
        """As a theme spells it."""
        def name(colour: int) -> str:
            return COLOUR_NAMES[colour] if colour < len(COLOUR_NAMES) else str(colour)
        return " ".join([*sorted(self.attributes), *([] if self.colour is None else [name(self.colour)]),
                         *([] if self.ground is None else ["on", name(self.ground)])])


def restyled(style: Style, sequence: str) -> Style:
    codes = [int(code or 0) for code in sequence.split(";")]
    while codes:
        code = codes.pop(0)
        if code == 0:
            style = Style()
        elif code in ATTRIBUTES:
            style = style._replace(attributes=style.attributes | {ATTRIBUTES[code]})
        elif code in ATTRIBUTES_OFF:
            style = style._replace(attributes=style.attributes - ATTRIBUTES_OFF[code])
        else:
            field, bright = {3: ("colour", 0), 4: ("ground", 0), 9: ("colour", 8), 10: ("ground", 8)}[code // 10]
            colour = None if code % 10 == 9 else codes[1] if code % 10 == 8 else code % 10 + bright
            codes = codes[2:] if code % 10 == 8 else codes
            style = style._replace(**{field: colour})
    return style


def rows_of(capture: str) -> list[list[tuple[Style, str]]]:
    rows, style = [], Style()
    for line in capture.splitlines():
        runs: list[tuple[Style, str]] = []
        for index, part in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
            if index % 2:
                style = restyled(style, part)
            elif runs and runs[-1][0] == style:
                runs[-1] = (style, runs[-1][1] + part)
            elif part:
                runs.append((style, part))
        rows.append(runs)
    return rows


def snapshot_of(capture: str) -> str:
    """The text; then the same grid with a letter for each character's style; then what the letters mean."""
    rows = rows_of(capture)
    letters = {style: chr(ord("a") + n)
               for n, style in enumerate(sorted({style for runs in rows for style, _ in runs} - {Style()}, key=str))}

    def mark(style: Style, character: str) -> str:
        visible = character != " " or style.ground is not None or style.attributes & {"reverse", "underline"}
        return letters.get(style, " ") if visible else " "

    text = ["".join(part for _, part in runs).rstrip() for runs in rows]
    grid = ["".join(mark(style, character) for style, part in runs for character in part).rstrip() for runs in rows]
    legend = [f"{letter} {style}" for style, letter in letters.items()]
    return "\n".join([*text, "=" * 20, *grid, "=" * 20, *legend, ""])
