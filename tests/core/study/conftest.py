import pytest

import mrp_core as mrp


@pytest.fixture(scope="session")
def cces():
    return mrp.load_dataset("cces-2016")


@pytest.fixture(scope="session")
def lax_phillips(downloads):
    return mrp.load_dataset("lax-phillips")
