import plistlib
import sys

import pytest

from linedice_cli.cli.context import system_language_code


@pytest.mark.parametrize(
    ("platform", "variables", "preferences", "expected"),
    [
        ("linux", {}, None, "en"),
        ("linux", {"LANG": "de_AT.UTF-8"}, None, "de"),
        ("linux", {"LANG": "de_DE", "LC_ALL": "POSIX"}, None, "en"),
        ("linux", {"LANG": "en_US", "LANGUAGE": "de:en"}, None, "de"),
        ("linux", {"LANG": "C.UTF-8", "LANGUAGE": "de"}, None, "en"),
        ("darwin", {"LANG": "en_US.UTF-8"}, {"AppleLanguages": ["de-CH", "en"]}, "de"),
        ("darwin", {"LC_ALL": "en_GB"}, {"AppleLanguages": ["de-CH"]}, "en"),
        ("darwin", {"LANG": "de_DE.UTF-8"}, {"AppleLanguages": []}, "de"),
        ("darwin", {}, None, "en"),
    ],
)
def test_the_systems_language(monkeypatch, tmp_path, platform, variables, preferences, expected):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
        monkeypatch.setenv(name, variables.get(name, ""))
    monkeypatch.setenv("HOME", str(tmp_path))
    if preferences:
        path = tmp_path / "Library/Preferences/.GlobalPreferences.plist"
        path.parent.mkdir(parents=True)
        path.write_bytes(plistlib.dumps(preferences, fmt=plistlib.FMT_BINARY))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert system_language_code() == expected
