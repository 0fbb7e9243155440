"""Remakes the README's moving picture: `python -m docs.animation`."""

import io
from pathlib import Path

from PIL import Image, ImageDraw

from metriclab.explore.figures.style import CLASS_COLOURS
from tests.browser.driver import Visitor, app_server, chromium

ALPHAS = (0, 0.02, 0.04, 0.08, 0.12, 0.2, 0.3, 0.44, 0.6, 0.76, 0.9)  # most happens early
SHOWN = {"x": 0, "y": 0, "width": 1366, "height": 696}
STEP_MS, END_MS = 220, 2200
N_COLOURS = 64


def frame(visitor: Visitor, alpha: float) -> Image.Image:
    """The settled page at one place of the slider. A screenshot has no pointer, so one is drawn."""
    track = visitor.slider("alpha").bounding_box()
    x, y = track["x"] + 8 + (track["width"] - 16) * alpha, track["y"] + track["height"] / 2
    visitor.page.mouse.click(x, y)
    visitor.settle()
    picture = Image.open(io.BytesIO(visitor.page.screenshot(clip=SHOWN))).convert("RGB")
    arrow = [(x + across, y + down) for across, down in ((0, 0), (0, 24), (7, 18), (17, 17))]
    ImageDraw.Draw(picture).polygon(arrow, fill="black", outline="white")
    return picture


def save(frames: list[Image.Image], path: Path) -> None:
    """One palette for all, without dithering, so that a frame stores only what has changed."""
    sample = frames[-1].copy()
    for place, colour in enumerate(CLASS_COLOURS[:8]):  # so that no class is rounded to another
        sample.paste(colour, (40 * place, 0, 40 * place + 40, 200))
    palette = sample.quantize(N_COLOURS, Image.Quantize.FASTOCTREE)
    first, *others = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in frames)
    times = [END_MS, *[STEP_MS] * (len(frames) - 2), END_MS]
    first.save(path, save_all=True, append_images=others, duration=times, loop=0, optimize=True)


if __name__ == "__main__":
    with chromium() as browser, app_server() as server:
        visitor = Visitor(browser, server.url)
        save([frame(visitor, alpha) for alpha in ALPHAS], Path(__file__).with_name("app.gif"))
