import pytest

from dev.chat_server import StandInModel


@pytest.fixture
def model():
    with StandInModel() as stand_in:
        yield stand_in
