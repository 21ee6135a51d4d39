"""What a reader decided about a run's findings, and the release that follows from it.

`decisions` reads a review file and applies it to records, `sample` bounds what may remain, `saved`
gives a stored run's figures under a review, and `release` chooses the outputs that may go out.
"""
