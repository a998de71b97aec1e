"""A picture like Figure 2 of the repeating-pattern paper."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .material import RATE, Study, mix
from .repeating import STFT, yelp
from .solver import solve
from .spectra import masked

RANGE_DB = 60
# A sentence and a start for which the method finds the siren. Table 2 shows how it does on average.
SENTENCE, SEED = 23, 4


def draw(study: Study, path: Path) -> None:
    """The printed method's parts, for a sentence in the fast siren at 0 dB."""
    observed = abs(STFT.analyse(mix(study, SENTENCE, yelp(), 0).noisy))
    speech, noise, basis = solve("printed", observed, seed=SEED)
    panels = {
        "a": ("Speech in a siren at 0 dB", observed),
        "b": ("Separated speech", masked(observed, speech, noise)),
        "c": ("Separated noise", noise),
        # The basis shares its scale with the gain row, so it is shown at the noise's level.
        "d": ("The repeating pattern", basis * (noise.mean() / basis.mean())),
    }
    figure = Figure(figsize=(9, 6), layout="constrained")
    axes = figure.subplot_mosaic("ad;bd;cd", width_ratios=[3, 1])
    for letter, (title, magnitudes) in panels.items():
        level_db = 20 * np.log10(magnitudes.T / observed.max() + 1e-9)
        extent = (0, len(magnitudes) * STFT.hop / RATE, 0, RATE / 2000)
        image = axes[letter].imshow(
            level_db, "magma", aspect="auto", origin="lower", extent=extent, clim=(-RANGE_DB, 0)
        )
        axes[letter].set(title=f"({letter}) {title}", ylabel="kHz", xlabel="Seconds" if letter in "cd" else None)
    figure.colorbar(image, ax=axes["d"], label="dB")
    figure.savefig(path, dpi=90)
