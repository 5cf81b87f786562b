"""Sequential patterns: what customers do first, next and after that.

| module | job |
| --- | --- |
| `histories`, `bitmaps` | find each customer's baskets, and turn them into bitmaps |
| `counting` | counts given sequences in those bitmaps, by `slots`, `windows` or `paths` |
| `tiers` | bounds most counts without reading the longest histories |
| `tree` | stores the counted sequences, and proposes longer ones |
| `search` | the level-wise search, which both mines and completes a view's tree |
| `lookahead` | refuses a query whose answer would explode |
| `answer`, `diagnosis` | the rows that users see, and the reason if there are none |
| `why`, `presentation` | explain one sequence, and show the answer in a report |
| `maintainer` | keeps a view exact |
"""
