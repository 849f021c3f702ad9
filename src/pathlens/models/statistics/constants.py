"""Every constant that decides which pathways are supported and which of them lead, each with its reason."""

LEAST_MEMBERS = 3
"""Fewer measured members are molecules, and not a pathway."""
SHAPES = ((0.2, 0.15), (0.6, 0.8))
"""The (skew, share) of the two kinds of active pathway: a few members move far, or most move a little."""
TYPICAL = (0.3, 0.3)
"""A shape between those two. It orders the leaders and names their carriers, where nothing is being tested."""
STRATA = 10
"""Where precise molecules have the larger z, true effects are shuffled within so many classes of precision. Finer ones
would leave a panel's pathways alone in theirs.
"""
MOST_GENES = 500
"""A larger pathway is a heading rather than an answer. It is the usual limit of GSEA."""
MOST_LEADERS = 100
"""Nobody reads further."""
NEW_Z = 3.09
"""Without the members of earlier findings, a finding must still reach this z, which is p = 0.001. A few dozen supported
pathways are tried, so about one list in twenty keeps one by chance.
"""
CORRELATION = 0.01
"""Between two members of a pathway, as limma's camera assumes. It keeps large pathways from leading by size alone."""
LESS_PLAUSIBLE = 2.0
"""The log odds against a leader that reads worse than another with the same evidence: one that goes both ways, or lies
under the root Disease alone, where most pathways repeat a normal one under a name that would mislead.
"""
