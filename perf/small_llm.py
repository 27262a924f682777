"""What a model's estimates are worth: `python perf/small_llm.py BANK MODEL ITEMS [BASE_URL]`.

It annotates the first ITEMS items afresh, on this machine or through a server, and compares with their statistics.
"""

import sys
import time
from collections import Counter

from scipy.stats import spearmanr

from mcqlab import annotate, llm, read_bank
from mcqlab.llm.local import LocalModel
from mcqlab.llm.plan import cleared
from mcqlab.llm.server import Server

if __name__ == "__main__":
    path, model, count, *address = sys.argv[1:]
    whole = read_bank(path)
    bank = type(whole)(tuple(map(cleared, whole.items[: int(count)])))
    backend = Server(llm.Endpoint(model, address[0], concurrency=1, max_tokens=400)) if address else LocalModel(model)
    started = time.perf_counter()
    result = annotate(bank, backend, "University students with no physics course", batch_size=1)
    usable = [item for item in result.bank if item.has_estimates]
    print(f"{len(usable)} of {len(bank)} usable, {(time.perf_counter() - started) / len(bank):.0f} s an item")
    print(Counter(cause[:30] for cause in result.errors.values()))
    if len(usable) > 2:
        print(spearmanr([item.keys[0].estimate for item in usable], [bank.observed_p(item) for item in usable]))
