import pytest


@pytest.fixture(scope="module")
def report(paper):
    return paper.postmortem()
