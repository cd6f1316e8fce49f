"""How often `compare`'s statistics are wrong, on simulated systems whose true pass rates are known.

python benchmarks/compare_simulation.py [ROUNDS]
"""

import random
import sys

from harness import verdict

from toolhone.evals.stats import paired_difference

# Each world draws one task's chance of passing in A and in B. B's mean is `gain` above A's.
WORLDS = {
    "coin flips, around 50%": lambda rng, gain: (0.5 - gain / 2, 0.5 + gain / 2),
    "coin flips, from 75%": lambda rng, gain: (0.75, 0.75 + gain),
    "tasks differ in difficulty": lambda rng, gain: ((p := rng.random()), p + 2 * gain * (1 - p)),
    "greedy, a tenth of tasks flip": lambda rng, gain: rng.choices(
        [(0, 1), (1, 0), (1, 1), (0, 0)], [0.05 + gain, 0.05, 0.45, 0.45 - gain]
    )[0],
}


def rate(chance, trials, rng):
    return sum(rng.random() < chance for _ in range(trials)) / trials


def simulate(world, gain, tasks, trials, rounds):
    """The shares of rounds that said `better`, that said `worse`, and that covered the truth."""
    rng = random.Random(0)
    better = worse = covered = 0
    for _ in range(rounds):
        chances = [WORLDS[world](rng, gain) for _ in range(tasks)]
        found = paired_difference([rate(b, trials, rng) - rate(a, trials, rng) for a, b in chances])
        better += found.verdict == "better"
        worse += found.verdict == "worse"
        covered += found.low <= gain <= found.high
    return better / rounds, worse / rounds, covered / rounds


def main(rounds="10000"):
    false_alarms, coverage, power = [], [], []
    print(f"{'world':31} tasks trials  false alarm  coverage  finds +20")
    for world in WORLDS:
        for tasks, trials in ((30, 1), (30, 3), (100, 1), (100, 3)):
            better, worse, null_covered = simulate(world, 0.0, tasks, trials, int(rounds))
            found, _, covered = simulate(world, 0.2, tasks, trials, int(rounds))
            false_alarms.append(better + worse)
            coverage.append(min(null_covered, covered))
            power += [found] * (tasks == 100)
            shares = f"{better + worse:12.1%} {coverage[-1]:9.1%} {found:10.1%}"
            print(f"{world:31} {tasks:5} {trials:6} {shares}", flush=True)
    holds = [
        verdict("Equal systems called different, at worst", max(false_alarms), at_most=0.05),
        verdict("Coverage, at worst", min(coverage), at_least=0.93),
        verdict("A 20-point gain found on 100 tasks, at worst", min(power), at_least=0.8),
    ]
    return not all(holds)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
