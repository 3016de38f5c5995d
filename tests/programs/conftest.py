"""These tests need what `.ci/programs` installs, and the network namespace that it makes."""

import socket

import pytest

from tests.programs.post_system import post_system
from tests.programs.programs import roundcube, thunderbird


@pytest.fixture(scope="session")
def post():
    # Thunderbird calls home if it can.
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this by .ci/programs"
    with post_system() as system:
        yield system


@pytest.fixture(scope="session")
def ann(post, tmp_path_factory):
    with thunderbird(post, "Ann", "ann@example.org", tmp_path_factory.mktemp("ann")) as program:
        yield program


@pytest.fixture(scope="session")
def oma(post, browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("oma")
    browser.set_window_size(1300, 1000)
    with roundcube(post, "Oma Hilde", "oma@example.org", browser, folder, "de_DE") as program:
        yield program
