"""The comparison's medians, as a table and a chart."""

from collections.abc import Mapping
from statistics import median

Results = dict[str, dict[str, list[float]]]  # by measure, then contender, a value a round

BOUND = "No engine"  # which is not durable
MIXED, FLASH, SLOW = LOADED = ("Mixed baskets", "Flash sale", "200 ms gateway")
LONE, P99, CEILING = "Lone order, median ms", "p99 ms at half the peak rate", "Accept-only ceiling"


def table(results: Results) -> str:
    names = list(results[MIXED])
    lines = [["Measure", *names, "Shop ÷ best durable peer"], ["---"] * (len(names) + 2)]
    for measure in sorted(results, key=lambda each: (each not in LOADED, each.startswith("CPU"))):
        rounds = results[measure]
        peers = [median(values) for name, values in rounds.items() if name not in ("Shop", BOUND)]
        ratio = ""
        if peers and "Shop" in rounds and measure in (*LOADED, LONE):
            ratio = f"{median(rounds['Shop']) / (min if measure == LONE else max)(peers):.2f}"
        lines.append([measure, *(_cell(rounds.get(name)) for name in names), ratio])
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if CEILING in results:
        share = median(results[MIXED]["Shop"]) / median(results[CEILING]["Shop"])
        text += f"\n\nShop settles orders at {share:.0%} of the rate at which it can accept them."
    return f"\nOrders a second unless stated: median (lowest to highest).\n\n{text}"


def show(measures: Mapping[str, list[float]]) -> None:
    for measure, values in measures.items():
        print(f"{measure}: {_cell(values)}", flush=True)


def _cell(values: list[float] | None) -> str:
    if not values:
        return ""
    places = int(max(values) < 40)
    low, middle, high = (f"{pick(values):.{places}f}" for pick in (min, median, max))
    return f"{middle} ({low} to {high})"


def chart(results: Results, path: str) -> None:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(9, 2.9), layout="constrained")
    panels = figure.subplots(1, len(LOADED), sharex=True, sharey=True)
    for axes, measure in zip(panels, LOADED, strict=True):
        rates = {name: median(values) for name, values in reversed(results[measure].items())}
        colours = ["#1f6f5c" if name == "Shop" else "#a8b0b5" for name in rates]
        axes.bar_label(axes.barh(list(rates), list(rates.values()), color=colours), fmt=" %.0f")
        axes.set_title(measure, loc="left")
        axes.margins(x=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Settled orders a second", fontsize="medium")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
