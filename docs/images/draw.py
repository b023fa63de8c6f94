"""Redraws overview.png. figure_2.png comes from examples/paper.py."""

from pathlib import Path

import mpltern  # noqa: F401 - registers the ternary projection
import pandas as pd
from matplotlib import pyplot

import consonant as cn
from consonant import nonconformity as nc

here = Path(__file__).parent
birds = pd.read_csv(here.parents[1] / "examples" / "penguins.csv").dropna()
model = cn.TransductiveRegressor(nc.AbsErrorKNN()).fit(
    birds[["flipper_length_mm"]], birds["body_mass_g"]
)
figure = pyplot.figure(figsize=(10, 3.6), layout="constrained")
contour = model.predict_contour(pd.DataFrame({"flipper_length_mm": [215]}))[0]
contour.plot(figure.add_subplot(121)).set_xlabel("mass of a penguin with 215 mm flippers (g)")
abc = cn.transduce(["A"] * 20 + ["B"] * 30 + ["C"] * 50, nc.InverseFrequency())
abc.credal_set().plot(figure.add_subplot(122, projection="ternary"))
figure.savefig(here / "overview.png", dpi=100)
