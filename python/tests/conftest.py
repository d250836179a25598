from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--claro", type=Path, help="the claro program")
    parser.addoption("--extension", type=Path, help="the zip for Blender")


@pytest.fixture(scope="session")
def program(request):
    return request.config.getoption("--claro").resolve()
