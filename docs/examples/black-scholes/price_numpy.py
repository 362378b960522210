"""NumPy, with SciPy for the normal distribution function."""

import numpy as np
from bench_plugin import Arrays, Params
from scipy.special import ndtr

WORKLOAD, DEVICE = "black-scholes", "cpu"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    spot, years = inputs["spot"], inputs["years"]
    spread = params["volatility"] * np.sqrt(years)
    discounted = inputs["strike"] * np.exp(-params["rate"] * years)
    d1 = np.log(spot / discounted) / spread + spread / 2
    call = spot * ndtr(d1) - discounted * ndtr(d1 - spread)
    return {"call": call, "put": call - spot + discounted}
