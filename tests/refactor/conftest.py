import pytest


@pytest.fixture(autouse=True)
def _no_contained_crash(caplog):
    """The catalog turns a crash into a refusal, which a test could take for a proper one."""
    yield
    assert [each.exc_info for each in caplog.get_records("call") if each.exc_info] == []
