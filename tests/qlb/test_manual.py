import json

from tests.test_docs import blocks


def test_the_manuals_rows_and_python_example_fit_together(capsys):
    row, answer = map(json.loads, blocks("docs/qlb.md", "json"))
    (example,) = blocks("docs/qlb.md", "python")
    exec(example, {"row": row, "answer": answer})
    assert capsys.readouterr().out == "100.0\n"
