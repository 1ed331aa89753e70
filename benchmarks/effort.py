"""What `thorough` buys over `balanced`, on generated kits that are too large for `balanced` to search through."""

import argparse
from itertools import islice

import numpy as np
from scipy.stats import sem

from imagine_models.assembly.solution import Request
from imagine_models.runtime import Models
from imagine_training.data.furniture import generate
from imagine_training.evaluation.cases import generated_cases
from imagine_training.evaluation.trial import run_trial

SEED, PARTS = 60_000, range(16, 41)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kits", type=int, default=40)
    args = parser.parse_args()

    models, rows = Models.load(), []
    large = (case for case in generated_cases(generate, 10**6, SEED) if len(case.item.parts) in PARTS)
    for case in islice(large, args.kits):
        scores = [run_trial(case, models, Request(effort)).score for effort in ("balanced", "thorough")]
        rows.append([[100 * figure for figure in (s.pa, s.sr, s.tight, s.exact)] for s in scores])
        print(case.name, np.round(rows[-1]).tolist(), flush=True)
    balanced, thorough = np.swapaxes(rows, 0, 1)
    table = {"balanced": balanced.mean(0), "thorough": thorough.mean(0), "standard error": sem(thorough - balanced)}
    print("| | PA | SR | Tight | Exact |\n| --- | --- | --- | --- | --- |")
    for name, figures in table.items():
        print("|", name, "|", " | ".join(f"{figure:.1f}" for figure in figures), "|")


if __name__ == "__main__":
    main()
