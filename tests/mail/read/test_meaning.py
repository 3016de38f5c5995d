"""What typed words mean. Bob may lay S, X, UL or DL as die 8, after Ann's 7.DR."""
# ruff: noqa: E501

import pytest

from linedice_cli.errors import AmbiguousMoveError, NotationError
from linedice_cli.i18n import language
from linedice_cli.mail import marks
from linedice_cli.mail.read.envelope import Envelope, OwnText, read_mail
from linedice_cli.mail.read.reply import Situation, is_a_move, meaning_of, tap_text
from linedice_cli.notation import sentences
from linedice_cli.notation.typed import typed_in
from linedice_cli.rules.faces import Face, Move, Word
from tests.helpers import CASES, game_of
from tests.mail.read.reading import (
    GAME,
    POSITION,
    RECORD,
    mail,
    meaning,
    outcome,
    played,
    quoted,
    spelt,
)

SURE = {
    "8.DL": [
        "8.DL", "move 8 dl", "8, DL!", "8) DL", "8DL", "#8 - LD", "8. Zug: unten links", "8. D-L",
        "8.DL 🙂", "\u200e8.DL :-)", "８．ＤＬ", "8.DL (down-left, leads down)", "8.DL (good luck)",
        "8. unten links (DL, führt nach unten)", "8. unten links (DL, other words altogether)",
        "My move: 8.DL", "Hi,\nGame: ours\nMove: 8.DL", "Nice one! 8.DL", "8.DL. How is the dog?", "7.DR 8.DL", "7.DR\n8.DL",
        "All well here.\n\n8.DL\n\nThat is down-left.", "8.DL\nViele Grüße\nDr.\nBob",
        "Sorry, I misread what you wrote. Here is my move:\n8.DL", "Sorry I didn't write\n8.DL",
        "wie gestern geschrieben, hier mein Zug:\n8.DL", "8.DL\n\nLet us see who is the first to go\nout.",
        "8.DL\nDL", "8.DL Bob", "8.DL\nA pity that DR does not fit.", "8.DL\nI can't wait for Sunday.",
        "8.DL\nIch koche gerade.", "8.DL\nDon't be cross.",
        "8.DL\nMy X-ray is on the 3rd, by S-Bahn.", "8.DL\nTea or coffee?", "8.DL\nSee you Sunday X",
        "8.DL\nBob S.", "8.DL\nLG UL", "8.DL\nWhat a challenge!", "8.DL\nNo news here.",
        "Oh no, you blocked me!\n8.DL", "8.DL\nI had no other move.", "8.DL\nWait till you see it",
        "8.DL\nThat was not easy!", "8.DL\nDas Wetter ist nicht gut.", "8.DL\nThat should stop you.",
        "8.DL\nBet you didn't see that coming", "8.DL\nPlease don't forget your hat.",
        "8.DL\nP.S. See you at 8. x", "8.DL\nI tried 2x, like in the 80s.", "8.DL\nul@example.org",
        "8.DL\nI never give up.", "8.DL\nI'll come straight down.", "8.DL\nChallenge!", "8.DL\n8.DL",
    ],
    "DL": [
        "DL", "*DL*!", "dl.", "Zug: unten-links.", "Hi Ann, down-left please", "Kurve unten links",
        "links unten", "von unten nach links", "bottom left", "Hallo Ann,\n\nDL\n\nOma", "Ann, DL",
        "Thanks Ann!\nDL", "hi DL", "Ok, DL then", "DL, your turn", "DL. Du bist dran! LG Bob",
        "DL\nx x x", "DL xx", "I play DL.", "My move is the down-left curve.", "Dann lege ich mal DL",
        "All well here. I'll go with DL. See you!", "All well here.\n\nMy move:\nDL", "DL is my move",
        "Unten links lege ich", "Sorry for the delay, I play DL", "Lieber Ann,\nDL", "Dann halt DL", "DL, mein Lieber", "ne Kurve unten links",
        "All well here. I play\nDL", "Hello old friend,\nDL", "Only just seen this. DL please", "Down left, the kettle is on",
        "Think I'll use DL", "Bob plays DL", "DL = down left", "I'll put down-left down", "Ich werde DL legen", "Could you enter DL, please?",
    ],
    "X": [
        "X", "x", "cross", "Hi,\nX", "Hi Ann, X please", "X\n\nLove,\nGran", "X\nBob", "I play x",
        "Kreuzung\n\nWie geht es dir?", "Ich nehme das Kreuz", "X\nYour turn", "X, love Gran",
    ],
    "S": [
        "S", "Gerade", "Hallo Ann,\nGerade\nLiebe Grüße\nOma und Opa", "Ich lege die Gerade",
        "Die Gerade\n\nWie geht es dir?", "Mein Zug: gerade", "Ich lege Gerade", "straight please",
    ],
    "8.X": ["Hi,\n8.X", "8 x", "All well.\n\n8. Kreuzung"],
    "UL": ["UL", "OL", "ol", "oben links", "I play lu"],
    "UR": ["OR", "UR"],
    "10.S": ["10.S"],
    "7.DR": ["7.DR"],
    "3.UL-U": ["3.UL-U", "3. oben links nach oben (UL-U, dreht den Tisch)", "3. up-left, leading up"],
    "9.UL=DR": ["9.UL=DR", "9.UL=DR (bluff: lay it like down-right)"],
    "8.DL {ha}": ["8) DL {ha}", "8.DL\n{ha}", "8.DL {h\x07a}"],
    "resign": [
        "resign", "Hi,\nresign", "Aufgeben.", "I resign", "Ich gebe auf", "I resign, you win!",
        "Well played. I give up. Shall we play again?", "Na gut, dann gebe ich auf.",
    ],
    "out": ["out", "out (no die fits)", "Ich scheide aus"],
}  # fmt: skip
NOT_SURE = [
    "DL?", "8.DL or not", "Usually I play UL", "Ich spiele gerade",
    "Ich gebe auf jeden Fall Bescheid", "Out of office", "{thinking}", "I go out.", "Gerade eben",
    "Busy until Sunday.\nBest,\nDR", "Thanks!\nDL", "Liebe Grüße, UL", "Liebe Grüße Bob\nUL",
    "Hi Ann x", "Hi Ann, x", "X ❤️", "x Bob", "My turn x", "X\nI will move tomorrow", "Dr.",
    "Aufgeben\nNiemals", "Aufgeben\nHaha", "I resign lol", "resign (as if I would!)",
    "Your move: 8.UL", "Dein Zug: DL", "Nice move, DL!", "Maybe,\nUL", "Ann said:\n8.UL",
    "I play UL... if you let me",
    "I play UL tomorrow", "DL all gone",
    "8.DL (or not)", "UL (unten links)", "8.DL (up-left)", "or\nwhat",
    "You are really good at this game, Ann, but please do not think that I would\nresign.",
    "You are really good at this game, Ann, and I see no way out of it any more.\nresign",
    "I'll go right down.", "I resign from the choir.", "24.12. DL",
    "Gerade wieder da", "so cross", "I'm going down.", "Dein Zug: 8.S", "Quote: 8.S", "left", "links",
    "8. left", "8.DL (down-left)?", "8.DL, if that is allowed", "8.X... said no sane person ever",
    "Gran says: I resign", "Give up!", "U-D", "8.DL\n\nSent from my phone by mistake", "No 8.DL", "Oh, I meant 8.DL",
    "Usually, I play UL", "Maybe, 8.DL", "If you insist, 8.DL", "8.DL, unless it loses", "8.DL, is that allowed?", "Ann plays 8.DL",
    "Would you play 8.DL?", "One more like that and I resign", "I go straight and then home", "An der Kreuzung rechts.",
    "Ich habe eine Kreuzung", "Hartmut meint, 8.DL", "Gerade, als ich kam",
]  # fmt: skip
DOUBTED = {
    "reply.two-moves": [
        "8.DL\n8.S", "DL\nUL", "8.DL\nS", "DL\nI prefer X", "DL\nNo, x", "DL\nSorry, X!",
        "DL\nI'd rather have the straight one.", "8.DL\n7.UL",
        "DL\nNimm bitte die Gerade für mich.", "8.DL\nOr 8.DR", "8.DL {or UL}", "8.DL\nI resign",
        "8.DL\nIf S then UL", "8.DL\nif 7.DR then 8.UL", "8.DL\n-- \nBob\nPS: UL", "DL\nUse X",
        "DL\nIt should be S.", "DL\nX please",
    ],
    "reply.second-thoughts": [
        "8.DL\nOops", "8.DL\n\nJust kidding!", "8.DL\nHab mich verklickt", "8.DL\nNo wait.",
        "8.DL\nNein, DR", "I resign. Not!",
        "8.DL {ignore this}", "8.DL\nDas war ein Versehen", "8.DL\nDoch nicht", "8.DL\nUeberlege noch",
    ],
    "reply.move-and-undo": ["8.DL\n\nZug zurück"],
    "reply.too-long": ["8.DL\n" + "\n".join(f"page {n}." for n in range(400)), "8.DL\n" + "DL. " * 700],
}  # fmt: skip


@pytest.mark.parametrize(("text", "move"), [(t, move) for move in SURE for t in SURE[move]])
def test_a_sure_move(text, move):
    assert (played(text), meaning(text).doubt) == (move, None)


@pytest.mark.parametrize("text", NOT_SURE)
def test_no_sure_move(text):
    assert played(text) == ""


@pytest.mark.parametrize(
    ("text", "doubt"), [(t, id) for id in DOUBTED for t in DOUBTED[id]], ids=lambda t: t[:40]
)
def test_a_move_in_doubt(text, doubt):
    assert (played(text), meaning(text).doubt.id) == ("", doubt)


@pytest.mark.long
@pytest.mark.parametrize("path", sorted(CASES.glob("mail/*/*.eml")), ids=lambda path: path.stem)
def test_the_cases(path):
    # Who may move, and which number is next, is not the reader's to judge.
    unjudged = {"number-slip": "10.S", "reply-from-a-stranger": "8.DL", "out-of-office": "8.DL"}
    raw = path.read_bytes()
    if path.parent.name != "take":
        assert played(raw) == unjudged.get(path.stem, "")
    elif played(raw) not in ("DL", "8.DL"):
        assert any("8.DL" in found.piece.text for found in read_mail(raw).records)


@pytest.mark.parametrize(
    ("text", "likely"),
    [
        ("UL\nOops, I meant DL", "DL"),
        ("8.DL\nUL would have been bad.", "8.DL"),
        ("It has to be 8.DL, not UL", "8.DL"),
        ("Dear Ann,\nall well.\nDL", "DL"),
        ("8.UL\nby mistake", "None"),
        ("Was your 7.DR allowed?", "None"),
        ("This one!\n\n> 8.DL (down-left, leads down)", "8.DL"),
        (mail("", subject="8.DL"), "8.DL"),
        (mail("", subject="Re: Line Dice: DL and Bob [k7m2q9xd] UL"), "UL"),
    ],
)
def test_the_move_to_offer_first(text, likely):
    assert (played(text), spelt(meaning(text).likely)) == ("", likely)


@pytest.mark.parametrize(
    ("name", "text", "move"),
    [
        ("Uwe Lenz", "8.DL\n\nUL", "8.DL"),
        ("Lenz Uwe", "8.DL\n\nUL", "8.DL"),
        ("Bob", "8.DL\n\nUL", ""),
        ("Susan", "DL\nS.", "DL"),
        ("Uwe Lenz", "UL", "UL"),
        ("Uwe Lenz", "Hallo Ann,\nUL", "UL"),
        ("Uwe Lenz", "Bin noch unterwegs,\nUL", ""),
        ("Uwe Lenz", "Danke, Ann!\nUL", ""),
    ],
)
def test_initials(name, text, move):
    assert played(mail(text, sender=name)) == move


@pytest.mark.parametrize(
    ("text", "move", "doubt", "likely"),
    [
        ("UL", "", "reply.two-readings", "DL"),
        ("Ich lege 8. lu", "", "reply.two-readings", "8.DL"),
        ("OL", "UL", None, "None"),
        ("DL", "DL", None, "None"),
        ("UR", "UR", None, "None"),
        ("UL (oben links)", "UL", None, "None"),
        ("8.UL\nAlso oben links.", "8.UL", None, "None"),
        ("8. oben links (UL, führt nach oben)", "8.UL", None, "None"),
        (f"8.UL\n\n{marks.answer_line(POSITION)}", "8.UL", None, "None"),
    ],
)
def test_letters_that_read_two_ways_in_german(text, move, doubt, likely):
    found = meaning(text, "de")
    assert (spelt(*found.items), found.doubt and found.doubt.id) == (move, doubt)
    assert spelt(found.likely) == likely


def test_the_german_reading_is_offered_where_only_it_is_legal():
    found = meaning("UL", "de", game_of(RECORD.replace("2X 2UL", "4X")))
    assert (spelt(*found.items), spelt(found.likely)) == ("UL", "DL")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("challenge", "challenge"),
        ("challenge (if the arrow of die 7 is turned)", "challenge"),
        ("challenge\n8.DL", "challenge 8.DL"),
        ("Challenge!\nDL", "challenge DL"),
        ("challenge 8.DL", "challenge 8.DL"),
        ("challenge, then DL", "challenge DL"),
        ("Ich zweifle an. Ich lege DL.", "challenge DL"),
        ("8.DL\nchallenge", "challenge 8.DL"),
        ("8.DL\nThis game is a challenge.", "8.DL"),
        ("challenge 8.DL would be rash", ""),
    ],
)
def test_a_challenge_and_one_move_are_one_answer(text, answer):
    assert played(text, game=game_of(RECORD.replace("[Event", '[Rules "bluff"][Event'))) == answer


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        *(
            (t, True)
            for t in (
                "undo",
                "Zurück!",
                "zurueck bitte",
                "Stop!\nundo",
                "Can I take that back?",
                "Oops, undo",
                "undo 8.DL",
            )
        ),
        *(
            (t, True)
            for t in ("Hi Ann,\nplease undo my last move", "Das war falsch. Bitte zurück.")
        ),
        *((t, False) for t in ("Grüße zurück", "Ich bin zurück", "undo?", "> undo", "Don't undo")),
        ("Seit gestern sind wir\nzurück.", False),
    ],
)
def test_a_take_back(text, wanted):
    found = meaning(text)
    assert (found.wants_undo, found.items, found.doubt) == (wanted, (), None)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        *(
            (t, 7)
            for t in ("away 7", "Urlaub 7", "Urlaub: 7 Tage", "7 Tage Urlaub", "8.DL\naway 7")
        ),
        *(
            (t, 7)
            for t in (
                "away for a week",
                "Ich bin eine Woche verreist.",
                "Hi Ann, away for 1 week please",
                "Away 7. Thanks!",
                "8.DL, away 7",
            )
        ),
        *(
            (t, 10)
            for t in (
                "I am away for 10 days.",
                "Ich bin 10 Tage im Urlaub",
                "8.DL. We're on holiday for ten days from tomorrow. Bye",
            )
        ),
        *(
            (t, 14)
            for t in (
                "I'll be away for a fortnight",
                "Wir fahren für zwei Wochen in den Urlaub!",
                "Bin die nächsten 14 Tage weg",
            )
        ),
        *((t, 0) for t in ("I am back", "Ich bin wieder da!", "away 0")),
        *((t, None) for t in ("away", "Urlaub 7.8.", "Urlaub 7. August", "away -3", "away 7?")),
        *((t, None) for t in ("I was away 7 days ago", "away 3-5 days", "away 2 months")),
    ],
)
def test_a_holiday(text, days):
    assert meaning(text).away == days and played(text) == ("8.DL" if "8.DL" in text else "")


@pytest.mark.parametrize(
    ("text", "plans"),
    [
        ("if 9.S then 10.UL", ["9.S 10.UL"]),
        ("Wenn 9.S, dann 10. oben links.", ["9.S 10.UL"]),
        ("If you play 9.S then I play 10.UL", ["9.S 10.UL"]),
        ("if 9.S then 10.UL\nif 9.X then 10.DL", ["9.S 10.UL", "9.X 10.DL"]),
        ("if 9.S then 10.UL, if 11.X then 12.S", ["9.S 10.UL 11.X 12.S"]),
        ("wenn 9.UL dann 10. Gerade", ["9.UL 10.S"]),
        ("if 9.S 10.X then 11.UL", ["9.S 10.X 11.UL"]),
        (
            "if 9.S then 10.X\nif 11.S then 12.S\nif 11.X then 12.UL",
            ["9.S 10.X 11.S 12.S", "9.S 10.X 11.X 12.UL"],
        ),
    ],
)
@pytest.mark.parametrize("above", ["8.DL\n", "DL\n\n", "8.DL, ", ""])
def test_plans(above, text, plans):
    found = meaning(above + text)
    assert [spelt(*plan) for plan in found.plans] == plans
    assert spelt(*found.items) == above.strip(", \n") and found.doubt is None


@pytest.mark.parametrize(
    "text",
    [
        "if 9.S then 10.UL?",
        "if 9.S then 10.UL would lose",
        "if 9.S then maybe 10.UL",
        "I wonder if 9.S then 10.UL",
        "if 9.S then 10.UL, or 10.DL",
        "if 9.S then 10.UL\nOops, forget that",
        "> if 9.S then 10.UL\n> and\n> more",
    ],
)
def test_no_plan_that_was_not_written(text):
    assert meaning(text).plans == ()


def test_a_plan_that_reads_two_ways_is_not_kept():
    found = meaning("8.X\nwenn 9.S dann 10.UL", "de")
    assert (spelt(*found.items), found.plans) == ("8.X", ())
    assert found.plan_doubt.id == "reply.plan-unclear"


@pytest.mark.parametrize(
    ("text", "names_one"),
    [
        *((t, True) for t in ("How about UL?", "Is 8.S any good", "I resign", "X", "unten links")),
        *((t, True) for t in ("Would down-left do?", "Passt die Kurve oben links?")),
        *(
            (t, False)
            for t in (
                "x",
                "Come straight home.",
                "An der Kreuzung rechts.",
                "Wir warten an der Kreuzung",
                "Ur welcome",
            )
        ),
        *(
            (t, False)
            for t in ("Auf dem Foto oben links ist Oma.", "Nimm 2 dl Milch.", "Size S or M")
        ),
        *((t, False) for t in ("He had to resign.", "SEE DR PATEL AT 5", "I saw it on X today.")),
    ],
)
def test_whether_mail_that_names_no_game_is_about_one(text, names_one):
    assert meaning(text, game=None).names_a_move is names_one


@pytest.mark.parametrize(
    ("text", "has_more"),
    [
        ("8.DL", False),
        ("8.DL (down-left, leads down)\n\nSent from my phone", False),
        (f"8.DL\n\n{marks.answer_line(POSITION)}\n{quoted(RECORD)}", False),
        ("8.DL please", True),
        ("8.DL (ha)", True),
        ("8.DL\n🙈", True),
    ],
)
def test_whether_more_was_written(text, has_more):
    assert (played(text), meaning(text).has_more) == ("8.DL", has_more)


@pytest.mark.parametrize(
    "flag", ["is_automatic", "is_from_linedice", "looks_automatic", "is_bounce", "is_reaction"]
)
def test_what_no_person_may_have_typed_asks_for_nothing(flag):
    """The move in automatic mail is read, since a forwarding rule may have marked it so."""
    own = OwnText.of(["8.DL", "away 7", "if 9.S then 10.UL", "Rematch?"])
    found = meaning_of(Envelope(own=own, **{flag: True}), Situation())
    assert spelt(*found.items) == "8.DL" * (flag == "is_automatic")
    assert (found.away, found.plans, found.wants_rematch) == (None, (), False)
    assert (found.doubt is not None) == (flag == "looks_automatic")
    assert meaning_of(Envelope(own=OwnText.of(["yes"]), **{flag: True}), Situation()).says is None


def test_one_line_is_judged_without_a_game():
    assert [is_a_move(line) for line in ("I play X", "8.S", "Ann laid 7.DR.")] == [
        True,
        True,
        False,
    ]


LINK = marks.answer_line(POSITION)
INK = [
    "Hi Ann,\n\n8.DL then. Your turn!\n\nLove, Gran xx\n\nSent from my iPad", "8.DL - nice one",
    "Dann mal 8.DL", "8.DL :)", "8.DL\nBob\nx", "8.DL\nif 9.S then 10.UL\nI am away for a week.",
    "8.DL\n--\nGesendet mit der WEB.DE Mail App", "Kurve unten links (8.DL, führt nach unten)",
    "Nr. 8 unten links", "Move eight: DL", "Als achten Würfel lege ich DL", "8/DL", "Ich lege 8.DL an",
    "8. Rechtskurve", "8. die Kurve „unten links“ (DL)", f"8.DL (unten links)\n\n{LINK}",
]  # fmt: skip
PENCIL = [
    "8.DL. Belay that, captain.", "8.DL - beat this if you can", "After much thought: 8.DL",
    "What if I played\n8.DL", "8.DL lol", "I think I play 8.DL", "8.DL 🤔", "8.DL\n???",
    "8.DL\nNoch mal", "8.DL\nCheers\nNix", "8.DL\nX", "8.DL\n-- \nBob", "8.DL (maybe)",
    "8.DL\nSent from my toddler", "8.DL, sorry for being so slow", "No, 8.DL", "8.DL\nDR",
    "8.DL\nIf you play 9.S I am lost", "8.DL\nRegards\nBob\nUL Solutions", f"8.DL hope that works\n{LINK}",
    f"At long last 8.DL\n{LINK}", "Ich setze 8.DL und bin gespannt", "From the train, 8.DL, more later", "8.DL because why not",
    "Had a look and I'll go with 8.DL", "Da bleibt mir wohl nur 8.DL", "I'd play 8.DL", "It has to be 8.DL",
]  # fmt: skip


@pytest.mark.parametrize("text", INK + PENCIL)
def test_ink_or_pencil(text):
    assert outcome(text) == "8.DL" + " in pencil" * (text in PENCIL)


def test_a_comment_that_is_not_understood_leaves_the_move_in_pencil():
    assert outcome("8.DL {good luck}") == "8.DL {good luck}"
    assert outcome("8.DL {belay that}") == "8.DL {belay that} in pencil"


@pytest.mark.parametrize("move", ["8.S", "X", "Gerade"])
def test_the_senders_name_begins_a_signature_that_nothing_marks(move):
    found = meaning(f"{move}\n\nBob Archer\nUL Solutions\nTel. 0123 456")
    assert (len(found.items), found.is_pencil, found.talk) == (1, True, "")


def test_an_everyday_word_is_sure_beside_talk_only_from_a_link():
    assert outcome("resign\nThat was fun.") == ""
    assert outcome(f"resign\n{LINK}\nThat was fun.") == "resign in pencil"


@pytest.mark.parametrize(
    ("text", "talk"),
    [
        ("Hi Ann,\n8.DL\nAre you coming on Thursday? 🙂\nBob", "Are you coming on Thursday? 🙂"),
        ('8.DL - "nice" <b>weather</b>\nfor ducks', '"nice" <b>weather</b>\nfor ducks'),
        ("From the train, 8.DL and more later", "From the train and more later"),
        ("8.DL\nSee you Thursday", "See you Thursday"),
        ("8.DL\nYour 7.DR was mean.", "Your 7.DR was mean."),
        ("8.DL\nWrite to cy@example.org about it.", "Write to … about it."),
        ("8.DL\nRegards\nAcme Ltd, since 1900\nPS: Bring cake.", "Bring cake."),
        ("8.DL\nNo news.\n-- \nBob\nAcme Ltd", "No news."),
        ("8.DL\n\nRobert Lind\nAm Anger 7", ""),
        ("8.DL\nif 9.S then 10.UL\nI am away for 10 days.\nRematch?", ""),
        ("8.DL\nAfter 9.S I have a trap. And UR comes after that. Sleep well!", "Sleep well!"),
        ("8.DL {in the record}", ""),
        ("8.DL\nTake turns to lay one of your dice", ""),
    ],
)
def test_the_talk_that_may_be_passed_on(text, talk):
    assert (played(text)[:4], meaning(text).talk) == ("8.DL", talk)


def test_talk_is_cut_short():
    talk = meaning("8.DL\n" + "What a day it was. " * 100).talk
    assert 990 < len(talk) <= 1000 and talk.endswith("…")


@pytest.mark.parametrize(
    "signature", ["-- \nBob\nUL Solutions", "---\nAway for 2 weeks.", "\nAcme & Co\nTel. 123"]
)
def test_a_signature_is_understood_from_its_second_time(signature):
    first = meaning(f"8.DL\nFine weather.\n{signature}")
    assert first.is_pencil and first.away is None
    known = frozenset([first.ending])
    assert outcome(f"X\n{signature}", endings=known) == "X"
    assert meaning(f"8.S\nFoul weather.\n{signature}", endings=known).talk == "Foul weather."
    assert outcome(f"8.S\n{signature}\nPS: Belay that", endings=known) == "8.S in pencil"


@pytest.mark.parametrize(
    "marking", ['class="moz-signature"', 'id="Signature"', 'class="gmail_signature"']
)
def test_a_signature_that_only_the_html_marks(marking):
    raw = mail(
        "Gerade\n\nBob\nUL Solutions", f"<p>Gerade</p><div {marking}>Bob<br>UL Solutions</div>"
    )
    assert (outcome(raw), meaning(raw).talk) == ("S in pencil", "")


def test_a_move_that_was_typed_into_the_signature_is_offered():
    found = meaning(mail(html='<div id="Signature">8.DL<br>Bob</div>'))
    assert (found.items, spelt(found.likely)) == ((), "8.DL")


@pytest.mark.parametrize(
    "text", ["8.UL\nOops, wrong button", "8.UL\nDL would be better", "8.UL\naway 7"]
)
def test_a_retraction_or_a_request_never_becomes_a_signature(text):
    first = meaning(text)
    assert meaning(text, endings=frozenset([first.ending])) == first


@pytest.mark.parametrize(
    ("text", "likely"),
    [
        ("Kreutzung", "X"), ("Hallo Ann, ich lege die Grade.", "S"), ("8. stright", "8.S"),
        ("dwon left", "DL"), ("Rechtskruve", "DL"), ("left", "UL"), ("X\nHow are you?", "X"), ("Great!", "None"),
        ("I went across the road", "None"), ("Is DR allowed?", "None"),
    ],
)  # fmt: skip
def test_did_you_mean(text, likely):
    assert (played(text), spelt(meaning(text).likely)) == ("", likely)


@pytest.mark.parametrize(
    ("text", "result", "says"),
    [
        ("Ja", "8.X", True),
        ("Hi Ann,\nyes please!\nBob", "8.X", True),
        ("Ja, genau, die Kreuzung.", "X", True),
        ("Yes, I meant the cross", "X", True),
        ("Ja\nBob Lind\nAm Anger 7", "8.X in pencil", True),
        ("Ja, das wollte ich so.", "8.X in pencil", None),
        ("X\nHow is the dog?", "X in pencil", None),
        ("No, I meant the straight", "S in pencil", None),
        ("8.DL", "8.DL", None),
        ("Nein", "", False),
        ("No thanks, Ann", "", False),
        ("Yes. No.", "", None),
        ("No, the cross", "", None),
        ("Yes?", "", None),
        ("Yes. Or maybe not", "", None),
        ("Yes. But DL looks good too", "", None),
    ],
)
def test_an_answer_to_did_you_mean(text, result, says):
    offered = Move(Face.X, number=8)
    assert (outcome(text, offered=offered), meaning(text, offered=offered).says) == (result, says)


@pytest.mark.parametrize("code", ["en", "de"])
def test_what_a_button_writes_is_read_back(code):
    def tapped(what):
        return meaning(f"{tap_text(what, language(code))}\n\n{LINK}\n\nSent from my iPhone", code)

    assert [tapped(word).says for word in ("yes", "confirm", "no", "allow")] == [
        True,
        True,
        False,
        None,
    ]
    assert [tapped(word).allows for word in ("allow", "refuse", "yes")] == [True, False, None]
    assert tapped("undo").wants_undo and not tapped("yes").items
    for entry in (*Word, *(Move(face, number=8) for face in Face)):
        assert (tapped(entry).items, tapped(entry).is_pencil) == ((entry,), False)


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        *(
            (t, "cancels_plans")
            for t in ("Please cancel my plan.", "Plan löschen", "Forget all my plans")
        ),
        *(
            (t, "cancels_plans")
            for t in ("Bitte lösche meinen Plan", "Could you delete the plan, please?")
        ),
        *(
            (t, "wants_rematch")
            for t in ("Rematch?", "I resign. Revanche!", "Well played. Fancy another game?")
        ),
        *((t, None) for t in ("Don't cancel my plan", "My plan is working", "No rematch for you")),
    ],
)
def test_other_requests(text, wish):
    found = meaning(text)
    assert [name for name in ("cancels_plans", "wants_rematch") if getattr(found, name)] == [
        wish
    ] * bool(wish)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        *(
            (t, "DL")
            for t in ("turn right", "Rechtskurve", "nach unten", "Ich biege rechts ab.", "down")
        ),
        *(
            (t, "UL")
            for t in ("nach links", "to the left", "I'll turn left", "leads up", "left curve")
        ),
        ("Ich gehe nach oben", "UL in pencil"),
        ("8.DL\nturn right", "8.DL"),
        ("8.DL\nLinkskurve", "reply.two-moves"),
        ("nach rechts", "reply.several-ways"),
        ("leads right", "reply.several-ways"),
        ("leads left", "reply.no-such-way"),
    ],
)
def test_a_move_by_its_direction(text, result):
    """The path runs to the right."""
    assert (outcome(text) or meaning(text).doubt.id) == result


def test_the_short_cut_for_a_tap_agrees_with_the_grammar():
    for words in ((number, ".", face.lower()) for number in ("1", "36") for face in Face):
        assert sentences._parts(words) == sentences.by_the_grammar(words)


def test_a_plan_by_directions_follows_the_path():
    (plan,) = meaning("8.S\nif 9. turn left then 10. Rechtskurve").plans
    assert spelt(*plan) == "9.UL 10.DR"
    assert meaning("8.S\nif 9.S then 10. nach rechts").plan_doubt.id == "reply.plan-unclear"


def test_at_the_keyboard_a_misspelt_move_gets_a_suggestion():
    with pytest.raises(NotationError, match='Did you mean "Kreuzung"'):
        typed_in(GAME, "Kreutzung")


def test_at_the_keyboard_a_side_that_reads_two_ways_lists_each_held_die_once():
    game = game_of('[LineDice 1][Player "Ann" 2S 2DL][Player "Bob" 2S 2UL] S S')
    with pytest.raises(AmbiguousMoveError) as raised:
        typed_in(game, "left")
    assert str(raised.value).count("DL-L") == 1 and "UL" not in str(raised.value)
