"""Drafts, and the page from which a letter is copied."""

import os
import re
import webbrowser
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

from linedice_cli import folders
from linedice_cli.errors import UsageError
from linedice_cli.games.storage import parse
from linedice_cli.i18n import ENGLISH, language
from linedice_cli.mail.marks import packed, unpacked
from linedice_cli.mail.write.drafts import Drafts, webmail_page
from linedice_cli.mail.write.letter import Bulletin
from linedice_cli.notation.record import write
from linedice_cli.rules.faces import Face, Move
from tests.mail.write.samples import COVERED, FIRST, LOCAL, WIDEST, mail_of, texts_of


def press(phone, key):
    ActionChains(phone.browser).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()


def pasted(phone, kind="text/plain"):
    """What the clipboard gives to a field, as it would to webmail."""
    phone.script(
        """const field = document.body.appendChild(document.createElement("textarea"));
        field.onpaste = event => {
          window.pasted = event.clipboardData.getData(arguments[0]);
          field.remove();
        };
        field.focus();""",
        kind,
    )
    press(phone, "v")
    return phone.script("return window.pasted").replace("\r\n", "\n")


def test_each_button_copies_its_part(phone):
    mail = mail_of(LOCAL, "de")
    phone.open(webmail_page(mail, ENGLISH))
    for source, expected in (("to", "bob@example.org"), ("subject", mail.subject)):
        (button := phone.find(f"[data-source={source}]")).click()
        assert button.text == "Copied" and pasted(phone) == expected
    phone.find("[data-source=message]").click()
    assert "Du bist dran, Bob." in pasted(phone) and LOCAL in pasted(phone)
    assert "mailto:ann@example.org" in pasted(phone, "text/html")


def test_the_button_for_a_new_mail_also_copies_the_message(phone):
    phone.open(webmail_page(mail_of(LOCAL), language("de")))
    link = phone.find("#new-mail")
    assert link.get_attribute("href") == (
        "mailto:bob@example.org?subject=Line%20Dice%3A%20Ann%20and%20Bob%20%5Bk7m2q9xd%5D"
    )
    # No mail program is to be started.
    phone.script("document.addEventListener('click', event => event.preventDefault())")
    link.click()
    assert link.text == "Neue Mail öffnen" and "Your turn, Bob." in pasted(phone)


def test_the_page_hides_covered_dice_but_the_copy_has_the_readers_own(phone):
    page = webmail_page(
        mail_of(COVERED, notices=("Bob has no DR.",), likely=Move(Face.UL)), ENGLISH
    )
    phone.open(page)
    assert "Ann laid 1.S" in phone.text()
    assert not re.search("UL|DR|up-left|down-right", phone.script("return document.body.innerText"))
    assert "up-left" not in page
    # By hand, too.
    phone.find("#message p").click()
    press(phone, "c")
    text = pasted(phone)
    assert "2xUL (up-left)" in text and "2.UL-U" in text and "2DR" not in text
    assert write(parse(unpacked(text))) == mail_of(COVERED).letter.record_text()


@pytest.mark.parametrize("code", ["en", "de"])
@pytest.mark.parametrize("game", [FIRST, WIDEST, COVERED])
def test_a_pasted_letter_has_its_table_and_speaks_of_no_tapping_or_attachment(game, code):
    for text in texts_of(mail_of(game, code, teaches=True))[2:]:
        assert "+---" in text and not re.search(r"(?i)\btap|attach|tipp|anhang|fett|bold", text)


@pytest.mark.parametrize("marks", ["", "> ", ">> "])
def test_a_packed_record_survives_quoting_and_wrapping(marks):
    words = packed(LOCAL).split()
    text = unpacked("".join(f"{marks}{line}\n" for line in [" ".join(words[:4]), *words[4:]]))
    assert text.count(">") == marks.count(">") * LOCAL.count("\n")
    assert write(parse(text.replace(">", ""))) == LOCAL


def test_a_damaged_or_huge_packed_record_is_left_alone():
    lines = packed(LOCAL).split("\n")
    for text in ("\n".join(lines[:2] + lines[3:]), packed("x" * (2 << 20)), "(Line Dice packed:=)"):
        assert unpacked(text) == text


def test_the_page_is_put_where_a_browser_in_a_snap_can_read_it(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.delenv(folders.HOME_VARIABLE)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    path = Path(Drafts(browser=True).write(mail_of(LOCAL), is_alone=True, language=ENGLISH))
    assert opened == [path.as_uri()] and "Your turn" in path.read_text(encoding="utf-8")
    assert not any(name.startswith(".") for name in path.relative_to(tmp_path).parts)


def test_the_first_draft_goes_where_it_was_asked_for_and_the_others_beside_it(
    tmp_path, monkeypatch, capsysbinary
):
    monkeypatch.chdir(tmp_path)
    bulletin = Bulletin("Are you sure?", ENGLISH, ("Well?",))
    mails = [mail_of(COVERED), mail_of(COVERED, viewer=2), mail_of(LOCAL)._replace(letter=bulletin)]
    names = {
        out: [
            Drafts(out).write(mail, is_alone=False, is_first=mail is mails[0], language=ENGLISH)
            for mail in mails
        ]
        for out in ("a.eml", "-")
    }
    assert names == {
        "a.eml": ["a.eml", "a-3-bob.eml", "a-bob.eml"],
        "-": ["-", "k7m2q9xd-3-bob.eml", "are-you-sure-bob.eml"],
    }
    assert len(os.listdir()) == 5 and capsysbinary.readouterr().out.count(b"X-Unsent") == 1
    assert "Well?" in webmail_page(mails[2], ENGLISH)


def test_drafts_get_names_of_their_own(tmp_path, monkeypatch):
    def written(drafts, is_alone):
        return drafts.write(mail_of(LOCAL), is_alone=is_alone, language=ENGLISH)

    monkeypatch.chdir(tmp_path)
    assert written(Drafts("a.eml"), True) == "a.eml"
    assert written(Drafts("a.eml", has_many_games=True), False) == "a-k7m2q9xd-2-bob.eml"
    assert os.path.samefile(written(Drafts("out/"), True), "out/k7m2q9xd.eml")
    assert b"X-Unsent: 1" in Path("a.eml").read_bytes()
    with pytest.raises(UsageError):
        written(Drafts("game.LDN"), True)
