"""The worked examples of the ICAP paper (section 4) and the NFUP paper (Table 5)."""

from helpers import sets

ICAP_ITEMS = {
    "A": ("Dairy", 10),
    "B": ("Soda", 20),
    "C": ("Snack", 50),
    "D": ("Juice", 30),
    "E": ("Candy", 25),
    "F": ("Snack", 45),
}
ICAP_BEFORE = "AB ABC BCE CDF BE A B"
ICAP_ADDED = "ABCF AE ABCDE"
ICAP_QUERY = "X.Type ⊇ {Soda, Snack} & min(X.price) ≥ 20"

NFUP_PERIODS = ["ACDE ACD BCE ABCE ABE", "BCE ABE BCDE", "ABCD CEF ABCF"]
NFUP_ANSWER = sets(A=7, B=8, C=9, E=8, BC=6, BE=6, CE=6)
NFUP_TRENDS = {
    itemset: (trend, *figures)
    for trend, members in {
        "steady": sets(A=(0, 7), B=(0, 8), C=(0, 9)),
        "emerging": sets(F=(2, 2), AB=(1, 3), AC=(2, 2), BC=(1, 4), CF=(2, 2), ABC=(2, 2)),
        "faded": sets(E=(1, 3), AE=(0, 3), BE=(1, 3), CE=(1, 2), BCE=(1, 2)),
    }.items()
    for itemset, figures in members.items()
}
