"""The model-written example bank, and a template to fill in."""

from pathlib import Path

import pandas as pd

EXAMPLE_BANK = Path(__file__).with_name("bank.csv")


def template() -> pd.DataFrame:
    """Two items that show the needed columns and the commonest optional ones."""
    columns = ["item_id", "stem", "option_a", "option_b", "option_c", "option_d", "key"]
    rows = [
        ["T1", "What is 15% of 80?", "8", "12", "15", "65", "B", "mathematics", "8", "0.64"],
        ["T2", "Which gas do plants take in?", "Oxygen", "Nitrogen", "Carbon dioxide", "", "C", "", "", ""],
    ]
    return pd.DataFrame(rows, columns=[*columns, "subject", "grade", "p_value"])
