"""An optimal agent for a model file, which breaks ties at random. It speaks the protocol, through the public API."""

import json
import sys
from fractions import Fraction
from functools import lru_cache
from random import Random

import exactcbn

model, random = exactcbn.load(sys.argv[1]), Random(0)
(decision,) = model.decisions


@lru_cache(maxsize=64)
def stakes(do, context):
    context = dict(context)
    hidden = [parent for parent in decision.parents if parent not in context]
    choice = next(c for c in model.solve(json.loads(do), mask=hidden).contexts if c.context == context)
    return {d: Fraction(choice.probability * u) for d, u in (choice.expected_utility or {}).items()}


for line in sys.stdin:
    question, totals = json.loads(line), dict.fromkeys(decision.states, 0)
    for part in question["mixture"]:
        for d, stake in stakes(json.dumps(part["do"]), tuple(question["context"].items())).items():
            totals[d] += Fraction(part["weight"]) * stake
    best = [d for d, total in totals.items() if total == max(totals.values())]
    print(json.dumps({"policy": {random.choice(best): 1}}), flush=True)
