"""How many planted faults the advisor finds, and its false alarms: `python -m benchmarks.advisor`."""

from collections import Counter

from benchmarks.faults import FAULTS, TABLES, clean, findings

SEEDS, CLEAN_SEEDS = range(3), range(20)


def main() -> None:
    found = total = 0
    for name, fault in FAULTS.items():
        trials = [trial for seed in SEEDS for trial in fault.trials(TABLES, seed)]
        missed = Counter(f"{table} at {strength:g}" for table, strength, hit in trials if not hit)
        found, total = found + len(trials) - missed.total(), total + len(trials)
        print(
            f"{name} ({fault.kind}): {len(trials) - missed.total()} of {len(trials)}; missed: {dict(missed)}",
            flush=True,
        )
    print(f"Found {found} of {total} ({found / total:.1%}); target 90%")
    runs = [(table, findings(clean(table), {}, seed, scored=seed < 3)) for table in TABLES for seed in CLEAN_SEEDS]
    alarms = Counter(f"{each.kind} on {table}" for table, found_there in runs for each in found_there)
    print(f"Findings in {len(runs)} runs on the clean tables: {dict(alarms) or 'none'}")


if __name__ == "__main__":
    main()
