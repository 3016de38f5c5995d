from tests.helpers import read


def test_without_settings_a_rematch_is_mailed_as_who_i_was(run):
    run("new", "a.ldn", "Ann <ann@example.org>", "Bob <bob@example.org>", "--no-hands")
    run("move", "a.ldn", "X", "--as", "Ann", "--eml", "first.eml")
    run("new", "--rematch", "a.ldn", "--eml", "again.eml")
    assert "From: Ann <ann@example.org>" in read("again.eml")
    run("new", "--rematch", "-", "--eml", "piped.eml", input=read("a.ldn"))
    assert "[LineDice 1]" in read("piped.eml")
