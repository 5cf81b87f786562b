"""How a report shows the answer of `sequences`."""

from incdb.presentation import Finding, Presentation, Term

PRESENTATION = Presentation(
    "Sequences",
    main=("count", "support", "confidence"),
    help="A sequence counts the customers who took its steps in this order, each in a later "
    "basket than the one before. The items of one step are in the same basket.",
    sort_by="count",
    terms={
        "sequence": Term("items", "in the order that they were taken", "steps"),
        "count": Term("count", "customers who took these steps"),
        "support": Term("share", "share of the customers"),
        "confidence": Term("share", "how many went on to the last step"),
    },
    charts=("sankey",),
    findings=(Finding("Most common paths", "{count} customers took {sequence}.", "count"),),
    population="customer",
)
