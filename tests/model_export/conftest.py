import pytest

from support.histories import make_history, model


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    for seed, split in enumerate(("train", "validation", "test")):
        make_history(folder / split, 100 * seed)
        location = (folder / split).as_uri() if split == "test" else folder / split
        assert model("mine", location, "--split", split, "--out", folder / "data") == 0
    return folder / "data"
