"""`since_launch`: measuring each set in the baskets since its newest item was first sold.

This is the "exhibition period" of section 1 of the NFUP paper. A set's count is its ordinary one,
since no earlier basket can contain it. Two things differ. Its threshold depends on its launch
(`search.py`), and the subsets that lack its newest item are counted from that launch
(`counting.py`).
"""
