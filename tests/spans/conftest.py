import pytest

from spia_eval.datasets import open_dataset


@pytest.fixture(scope="session")
def corpus(shared):
    """Reads a real dataset once for each protocol."""
    read = {}

    def documents(name, protocol="strict"):
        if (name, protocol) not in read:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("SPIA_EVAL_DATA", str(shared / "data"))
                read[name, protocol] = list(open_dataset(name, protocol=protocol).documents())
        return read[name, protocol]

    return documents
