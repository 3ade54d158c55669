"""picture.py PICTURE.ppm: the picture of examples/cpp shows each effect where its scene puts it."""

import colorsys
import sys

WIDTH, HEIGHT = 960, 540
with open(sys.argv[1], "rb") as file:
    header, pixels = b"P6\n%d %d\n255\n" % (WIDTH, HEIGHT), file.read()
assert pixels.startswith(header) and len(pixels) == len(header) + 3 * WIDTH * HEIGHT
pixels = pixels[len(header) :]

HUES = {"red": 10, "yellow": 48, "green": 140, "blue": 196, "violet": 247, "pink": 332}


def color_at(x: int, y: int) -> str:
    at = 3 * (y * WIDTH + x)
    hue, saturation, value = colorsys.rgb_to_hsv(*(byte / 255 for byte in pixels[at : at + 3]))
    if value < 0.25 and saturation < 0.7:
        return "black"
    if saturation < 0.2:
        return "gray"
    return min(HUES, key=lambda name: abs((360 * hue - HUES[name] + 180) % 360 - 180))


# What it is, a box of pixels, a color, and the least fraction of the box that has it.
for what, (left, top, right, bottom), color, least in [
    ("ink on the wall", (205, 110, 250, 150), "blue", 0.95),
    ("the same splat on the crate", (312, 430, 340, 470), "pink", 0.95),
    ("and on the floor", (280, 480, 320, 495), "pink", 0.95),
    ("the panel's fill", (410, 240, 450, 290), "yellow", 0.8),
    ("its speed lines", (385, 140, 410, 330), "black", 0.05),
    ("its border", (420, 343, 560, 346), "black", 0.8),
    ("the crystal, outside the frame", (610, 195, 622, 220), "green", 0.7),
    ("the cap", (160, 280, 260, 330), "red", 0.5),
    ("its hatch", (160, 280, 260, 330), "black", 0.1),
    ("what the cut keeps", (170, 380, 240, 410), "violet", 0.95),
    ("the cover", (690, 354, 735, 366), "gray", 0.9),
    ("the prize under it", (730, 270, 800, 330), "yellow", 0.5),
]:
    box = [color_at(x, y) for y in range(top, bottom) for x in range(left, right)]
    fraction = box.count(color) / len(box)
    assert fraction >= least, f"{what}: {fraction:.2f} of it is {color}"
