"""The shades that keep text readable on, and beside, any accent. Ratios are those of WCAG 2."""

from dataclasses import dataclass

WHITE, BLACK = "#ffffff", "#000000"
WASH = "#f6f6f3"  # as in the style sheet
READABLE = 4.5


@dataclass(frozen=True, slots=True)
class Palette:
    accent: str
    on_accent: str  # text on a button
    ink: str  # links and borders: the accent, darkened until it reads on a pale ground
    tint: str  # behind what is chosen


def palette(accent: str) -> Palette:
    """The better of black and white has a ratio of at least 4.58 with every colour."""
    on_accent = max(WHITE, BLACK, key=lambda text: contrast(text, accent))
    tint = _mix(accent, WHITE, 0.94)
    shades = (_mix(accent, BLACK, step / 20) for step in range(21))
    ink = next(s for s in shades if min(contrast(s, WASH), contrast(s, tint)) >= READABLE)
    return Palette(accent, on_accent, ink, tint)


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    levels = (channel / 255 for channel in bytes.fromhex(colour[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in levels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(ours + (theirs - ours) * share) for ours, theirs in pairs).hex()
