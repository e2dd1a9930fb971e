"""A made-up table with two traps in it: a column that gives the target away, and customers who appear many times."""

import numpy as np
import pandas as pd


def churn_csv(customers: int = 500, seed: int = 0) -> bytes:
    """Each row is one customer's month. `exit_survey` is filled in only after a customer has left."""
    random = np.random.default_rng(seed)
    plan = random.choice(["basic", "family", "premium"], customers, p=[0.5, 0.3, 0.2])
    age, tenure = random.integers(18, 80, customers), random.gamma(2, 14, customers).round()
    fee = (np.select([plan == "basic", plan == "family"], [25, 45], 70) + random.normal(0, 6, customers)).round(2)
    calls = random.gamma(2, 0.6, customers)
    risk = -0.3 + 1.4 * calls - 0.09 * tenure - 1.2 * (plan == "family")
    left = random.random(customers) < 1 / (1 + np.exp(-risk))

    who = random.permutation(np.repeat(np.arange(customers), random.integers(2, 8, customers)))
    answered = left[who] & (random.random(len(who)) < 0.98)
    table = {
        "customer_id": [f"C{number:04d}" for number in who],
        "plan": plan[who],
        "age": age[who],
        "months_as_customer": tenure[who].astype(int),
        "monthly_fee": fee[who],
        "support_calls": random.poisson(calls[who]),
        "gigabytes": random.gamma(3, 4, len(who)).round(1),
        "exit_survey": np.where(answered, random.choice(["price", "service", "moved"], len(who)), ""),
        "left": np.where(left[who], "yes", "no"),
    }
    return pd.DataFrame(table).to_csv(index=False).encode()
