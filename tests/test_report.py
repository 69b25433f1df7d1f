"""`octomd report`, with `gmx energy` as the oracle of what a page shows."""

import json
import re
import struct
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from systems import BAROSTAT, THERMOSTAT, water
from tools import OCTOMD, energy, gmx_mdrun, mdrun, run


class Page(HTMLParser):
    """Its tags, its visible text, and for each plot rows of the time and then the lowest, mean and highest value."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.title = ""
        self.tags: list[str] = []
        self.words: list[str] = []
        self.links: list[str] = []
        self.plots: dict[str, np.typing.NDArray[np.float64]] = {}
        self.feed(Path(name).read_text())
        self.text = " ".join(self.words)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.links += [key for key, _ in attrs if key in ("src", "href")]
        if rows := dict(attrs).get("data-rows"):
            self.plots[self.title] = np.array([[time, *band] for time, band, *_ in json.loads(rows)])

    def handle_data(self, data: str) -> None:
        if self.tags and self.tags[-1] == "h2":
            self.title = data
        if self.tags and self.tags[-1] not in ("script", "style"):
            self.words.append(data)


def report(words: str, status: int = 0) -> str:
    return run([OCTOMD, "report", *words.split()], status)


def write_edr(name: str, terms: list[str], rows: list[list[float]], real: str = "f") -> None:
    def string(word: str) -> bytes:
        return struct.pack(f">i{(len(word) + 3) // 4 * 4}s", len(word), word.encode())

    parts = [struct.pack(">3i", -55555, 5, len(terms)), *(string(term) + string("kJ/mol") for term in terms)]
    for step, row in enumerate(rows):
        start = struct.pack(f">{real}2idqiqd", -2e10, -7777777, 5, step / 2, step, 0, 1, 0.5)
        parts.append(start + struct.pack(f">6i{len(row)}{real}", len(row), 0, 0, 0, 0, 0, *row))
    Path(name).write_bytes(b"".join(parts))


def test_the_plots_hold_the_energies_of_both_programs() -> None:
    samples = {"free_energy": "yes", "fep_lambdas": "0 1", "init_lambda_state": 0, "separate_dhdl_file": "no"}
    water(settings=THERMOSTAT | BAROSTAT | samples | {"nstenergy": 10, "nstdhdl": 5})
    gmx_mdrun("-s md -deffnm theirs")
    mdrun("-s md -deffnm ours -backend cpu")
    for name in ("theirs", "ours"):
        report(f"{name}.edr")
        page = Page(f"{name}.html")
        assert list(page.plots) == ["Potential", "Total Energy", "Temperature", "Pressure", "Density", "Drift"]
        assert page.links == []
        assert "Permission is hereby granted" in page.text
        density, conserved = energy(f"{name}.edr", "Density"), energy(f"{name}.edr", "Conserved")
        assert page.plots["Density"][:, [0, 2]] == pytest.approx(np.array([density.times, density.values]).T)
        slope = float(page.text.split("Conserved En. changes by ")[1].split()[0])
        assert slope == pytest.approx(np.polyfit(conserved.times, conserved.values, 1)[0], rel=0.01, abs=0.01)


def test_a_minimisation_is_plotted_by_step() -> None:
    water(settings={"integrator": "steep", "nsteps": 5, "nstenergy": 1, "gen_vel": "no"})
    gmx_mdrun("-deffnm md")
    report("md -o page")
    page = Page("page.html")
    assert "from step 0" in page.text
    assert "Drift" not in page.plots
    assert page.plots["Potential"][:, 2] == pytest.approx(energy("md.edr", "Potential").values)


@pytest.mark.parametrize("real", ["f", "d"])
def test_a_long_file_gives_a_small_page_that_keeps_a_spike(real: str) -> None:
    write_edr("md.edr", ["Total Energy"], [[1e6 if step == 31_234 else step] for step in range(50_000)], real)
    report("md.edr")
    plot = Page("md.html").plots["Total Energy"]
    assert len(plot) == 1000
    assert plot[0] == pytest.approx([12.25, 0, 24.5, 49])
    assert plot[:, 3].max() == 1e6


def test_damage_is_named_and_the_frames_before_it_are_shown() -> None:
    write_edr("md.edr", ["Potential"], [[1], [float("nan")], [3], [4]])
    Path("md.edr").write_bytes(Path("md.edr").read_bytes()[:-2])
    printed = report("md.edr")
    page = Page("md.html")
    for words in ("md.edr is truncated", "Potential is not finite in 1 "):
        assert words in printed
        assert words in page.text
    assert list(page.plots["Potential"][:, 2]) == [1, 3]

    write_edr("empty.edr", ["Potential"], [])
    assert "no energies" in report("empty.edr", 1)
    assert "not an .edr file" in report("md.html -o other", 1)
    assert sorted(path.name for path in Path().glob("*.html")) == ["md.html"]


def test_names_from_the_input_stay_text() -> None:
    name = "</table><script>alert('&amp;')</script>"
    write_edr("<img>.edr", ["Potential", name], [[1, 2]])
    report("<img>.edr")
    page = Page("<img>.html")
    assert name in page.words
    assert "<img>.edr" in page.words
    assert page.tags.count("script") == 1
    assert "img" not in page.tags


def in_browser(name: str) -> str:
    """The page as Chromium holds it after its scripts have run, and all that they logged."""
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--enable-logging=stderr",
    ]
    return run(
        [
            "chromium",
            *flags,
            f"--user-data-dir={Path('profile').resolve()}",
            "--dump-dom",
            Path(name).resolve().as_uri(),
        ]
    )


def test_a_browser_draws_runs_of_different_lengths_in_one_plot() -> None:
    write_edr("low.edr", ["Potential", "Total Energy"], [[100 + step, 5] for step in range(11)])
    write_edr("<b>high.edr", ["Potential", "Pressure"], [[900 - step / 100, 1] for step in range(2001)])
    report("low <b>high.edr")
    assert "2. <b>high.edr" in Page("runs.html").words

    # The probe reads back what was drawn: for each plot, whether it has pixels in the colour of each run.
    probe = """<script>window.addEventListener("load", () => {
      for (const plot of Array.from(document.querySelectorAll(".plot"))) {
        const canvas = plot.querySelectorAll("canvas")[0];
        const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
        const has = (rgb) => pixels.some((_, k) => k % 4 == 0 && rgb.every((c, i) => Math.abs(pixels[k + i] - c) < 6));
        plot.dataset.drawn = [has([0x1f, 0x63, 0xa8]), has([0xd5, 0x5e, 0x00])];
      }})</script>"""
    Path("probed.html").write_text(Path("runs.html").read_text() + probe)
    shown = in_browser("probed.html")
    assert "CONSOLE" not in shown
    # Potential, Total Energy, Pressure and Drift.
    assert re.findall(r'data-drawn="(.*?)"', shown) == ["true,true", "true,false", "false,true", "true,false"]
    ticks = [float(tick) for tick in re.findall(r'axis-label-y">([-\d.]+)<', shown.split("<h2>")[1])]
    assert min(ticks) <= 200 and max(ticks) >= 800
