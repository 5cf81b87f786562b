"""Candidates, counting and rules. Nothing here knows of views.

An itemset is a list of item ids, rarest first, and a 128-bit `key`: the XOR of its items' codes.
A subset's key is therefore one XOR away, and every join between sets is on a single number.
"""
