"""What `setup --test` makes of a provider that is particular about the sender."""

import pytest

from linedice_cli.postal.account import check
from tests.servers import setup_flags

ANN, ACCOUNT = "ann@example.org", "account@example.org"


@pytest.mark.parametrize(
    ("switch", "value", "advice"),
    [
        ("rewrites_from", ACCOUNT, "account-check.from-rewritten"),
        ("only_sender", ACCOUNT, "delivery.sender-refused"),
        ("limit", 0, "account-check.later"),
        ("rewrites_from", "Ann@Example.org", "account-check.all-works"),
    ],
)
def test_the_fault_is_named(run, imap, smtp, monkeypatch, switch, value, advice):
    setattr(smtp, switch, value)
    monkeypatch.setattr(check, "sleep", lambda _: imap.admin.append(inbox, smtp.queue.pop()[1]))
    with imap.extra_folder("particular") as inbox:
        run(
            "setup", "--name", "Ann", "--address", ANN, *setup_flags(imap, smtp, inbox), "--no-test"
        )
        result = run("setup", "--test", status=0 if advice.endswith("works") else 1)
    assert advice in result.said
    assert (ACCOUNT in result.output) == advice.endswith("rewritten")
