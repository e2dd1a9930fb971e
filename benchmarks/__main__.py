"""Every benchmark, or those named: `python -m benchmarks [NAME…]`. It needs the `bench` extra, and Chromium."""

import importlib
import os
import sys

NAMES = (
    "reading",
    "charts",
    "first_look",
    "projections",
    "searches",
    "metrics",
    "advisor",
    "leaks",
    "intervals",
    "fitting",
    "predicting",
    "effects",
    "width",
    "pages",
    "exploring",
    "plotting",
    "segments",
    "history",
    "flights",
    "journeys",
    "autopilot",
)

if __name__ == "__main__":
    os.environ["STREAMLIT_BROWSER_GATHER_USAGE_STATS"] = "false"  # the one peer that has telemetry
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose among: {', '.join(NAMES)}.")
    for name in sys.argv[1:] or NAMES:
        print(f"\n{name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()
