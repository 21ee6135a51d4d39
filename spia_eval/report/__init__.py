"""What a user reads of a result: the table, its formats, the charts and the HTML report."""
