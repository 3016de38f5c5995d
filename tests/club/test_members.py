import re
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest

from linedice_cli.club.members import MembersError, read_members
from linedice_cli.errors import LineDiceError
from linedice_cli.store.contacts import Person
from tests.club.records import book
from tests.exercise import read_as_members
from tests.helpers import CASES, ROOT

PEOPLE = [Person("Jörg Weiß", ("j@x.org",), "de"), Person("Ann Lee", ("a@x.org",), None)]
PLAIN = "Name,Email,Language\nJörg Weiß,j@x.org,de\nAnn Lee,a@x.org,\n"


@pytest.fixture
def members(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "m.csv").write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return read_members(str(tmp_path / "m.csv"))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("delimiter", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_encodings_and_delimiters(members, encoding, delimiter, ending):
    # Only a Mac ends its lines with CR alone, and it has an encoding of its own.
    encoding = "macroman" if (encoding, ending) == ("cp1252", "\r") else encoding
    assert members(PLAIN.replace(",", delimiter).replace("\n", ending), encoding) == (PEOPLE, [])


@pytest.mark.parametrize(
    "text",
    [
        "Jörg Weiß,j@x.org,de\nAnn Lee,a@x.org",
        "j@x.org;Jörg Weiß;Deutsch\na@x.org;Ann Lee;",
        "1;Jörg;Weiß;j@x.org;de\n2;Ann;Lee;a@x.org;",
        "M-01,Jörg Weiß,Köln,j@x.org,de\nM-02,Ann Lee,Leeds,a@x.org,",
        "Mitglieder 2026;;\n;;\nJörg Weiß;j@x.org;de\n\nAnn Lee;a@x.org;",
        "Am Rhein, Köln\n\nJörg Weiß,j@x.org,de\nAnn Lee,a@x.org,",
        "Members\n\nJörg Weiß,j@x.org,de\nAnn Lee,a@x.org,",
        "Jörg Weiß <j@x.org>,de\nAnn Lee <a@x.org>,",
        "sep=;\nSPRACHE;E-MAIL-ADRESSE;NAME\nDE;j@x.org;Jörg Weiß\n-;a@x.org;Ann Lee",
        "Name;Vorname;Adresse;E-Mail;Sprache\nWeiß;Jörg;Weg 1, Köln;j@x.org;dt.\nLee;Ann;;a@x.org;",
        "Nachname;Vorname;Mail;Sprache\nWeiß;Jörg;j@x.org;de-AT\nLee;Ann;mailto:a@x.org;\nSumme;2;;",
        "Name,Surname,Address,Lang\nJörg,Weiß,j@x.org,German\nAnn,Lee,a@x.org,",
        "Name,First name,Email,Language\nJörg Weiß,Jörg,j@x.org,de\nAnn Lee,Ann,a@x.org,",
        "Spieler;Kontakt;Sprache\nJörg Weiß;j@x.org;de\nAnn Lee;a@x.org;\n3;;\n4;;",
        "Wer;E-Mail;Sprache\nJörg Weiß;j@x.org;de\nAnn Lee;a@x.org;",
        "Club, Köln, 2026\nKontakt:;info@x.org\n\n" + PLAIN.replace(",", ";"),
        "Name,Email,Language\nJörg Weiß,j@x.org,de\nName,Email,Language\nAnn Lee,a@x.org,",
        "Jörg Weiß,j@x.org,de\nName,Email,Language\nAnn Lee,a@x.org,",
        '"Name" , "Email" , "Language"\n"Jörg\xa0Weiß" , " j@x.org" , de\n'
        '"Ann  Lee" , a@x.org\u200b ,',
        'Name,Notes,Email,Language\nJörg Weiß,"paid,\nask b@x.org",j@x.org,de\n'
        "Ann Lee,c@x.org,a@x.org,",
        PLAIN + "Ann Lee,A@x.org,\n",
        "First Name,Middle Name,Last Name,Phonetic First Name,Name Prefix,Organization Name,Labels,"
        "E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Label,E-mail 2 - Value,Language\n"
        "Jörg,,Weiß,,Dr.,,* myContacts ::: Club,* Home,j@x.org,,,de\nAnn,,Lee,,,Acme,,,a@x.org,,,",
        "Name,Given Name,Family Name,Language,E-mail 1 - Type,E-mail 1 - Value\n"
        "Jörg Weiß,Jörg,Weiß,de,* Home,j@x.org\nAnn Lee,Ann,Lee,,*,a@x.org",
    ],
)
def test_ordinary_files(members, text):
    assert members(text).people == PEOPLE


def test_the_end_mark_of_old_programs(members):
    assert members("Jörg,j@x.org\x1a", "cp1252").people == [Person("Jörg", ("j@x.org",))]


def test_commas_in_names_and_several_addresses(members):
    text = "Name;E-Mail 1;E-Mail 2\nLee, Ann;a@x.org ::: b@x.org;c@x.org"
    assert members(text).people == [Person("Lee, Ann", ("a@x.org", "b@x.org", "c@x.org"))]
    assert members("Lee, Ann;a@x.org").people == [Person("Lee, Ann", ("a@x.org",))]


def test_whatever_is_passed_over_or_guessed_is_said(members):
    notes = members(
        "Club 2026\nAnn,Lee,a@x.org\nAnn,Lee,a@x.org\n,,b@x.org\nAnn,Roe,c@x.org\nTotal: 3"
    ).notes
    assert [note.id.removeprefix("members.") for note in notes] == [
        *("row-passed-over", "row-repeated", "row-without-name", "row-passed-over", "names-guessed")
    ]


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("Ann,\nBob,b@x.org", {1: "members.no-address"}),
        ("Ann,\n\nBob,b@x.org\n\nCy,c@x.org", {1: "members.no-address"}),
        ("Jo,Lang,\nBob,Roe,b@x.org", {1: "members.no-address"}),
        ("Ann;\nBob;b@x", {1: "members.no-address", 2: "new.no-address"}),
        ("Ann,a@x\nBob,b@x.org", {1: "new.no-address"}),
        ("Name,Email\nAnn,\nBob,", {2: "members.no-address", 3: "members.no-address"}),
        (
            PLAIN + "Page Turner,,\nCount Basie,,",
            {4: "members.no-address", 5: "members.no-address"},
        ),
        (
            PLAIN + "\nBob,bob at x.org,\nann lee,b@x.org",
            {5: "new.no-address", 6: "members.name-taken"},
        ),
        (PLAIN + "Bob,b..b@x.org,\nCy,c@x", {4: "new.no-address", 5: "new.no-address"}),
        (PLAIN + "Bob,b@x.org,fr", {4: "language.unknown"}),
        (PLAIN + "JÃ¶rg,b@x.org,", {4: "members.name-garbled"}),
        (PLAIN + "#REF!,b@x.org,", {4: "members.formula-failed"}),
        (PLAIN + "B" * 65 + ",b@x.org,", {4: "people.name-too-long"}),
        ("Email,Name\na@x.org,Lee, Ann", {2: "members.name-cut"}),
    ],
)
def test_faulty_rows_are_named(members, text, faults):
    with pytest.raises(MembersError) as caught:
        members(text)
    found = {f.arguments["row"]: f.arguments["reason"].id for f in caught.value.faults}
    assert found == faults


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no-addresses"),
        (b"Name,Email\n", "nobody"),
        (b'Name,Email,Notes\nAnn,a@x.org,"paid\nBob,b@x.org,\n', "open-quote"),
        (b"Ann,Lee,Leeds,a@x.org", "names-unclear"),
        ((CASES / "files" / "two-blocks.csv").read_bytes(), "two-blocks"),
        (b"Name,Email,Name,Email\nJo,j@x.org,Ann,a@x.org\nCy,c@x.org,,", "two-blocks"),
        (b"Name 1,Email 1,Name 2,Email 2\nJo,j@x.org,Ann,a@x.org", "two-blocks"),
        (b"Gruppe A;Mail;;Gruppe B;Mail\nJo;j@x.org;;Ann;a@x.org", "two-blocks"),
        (b"Jo,j@x.org,Ann,a@x.org\n,,Cy,c@x.org", "two-blocks"),
        (b"j@x.org,Jo,de,a@x.org,Ann,en", "two-blocks"),
        (b"1,Jo,Fox,j@x.org,,2,Ann,Lee,a@x.org", "two-blocks"),
        (PLAIN.encode("utf-16-be"), "in-row"),
        (PLAIN.encode() + "Bob,b@x.org,".encode("utf-16-le"), "in-row"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "other-format"),
        (b"PK\x03\x04 cut short", "other-format"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "other-format"),
    ],
)
def test_faulty_files_say_why(members, data, cause):
    with pytest.raises(LineDiceError) as caught:
        members(data)
    assert caught.value.text.id == f"members.{cause}"


def test_a_workbook(run):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet("Members")
    for row in (["Our club"], [], [None, "No.", "Name", "E-Mail"], [None, 1, "=1+1", "a@x.org"]):
        sheet.append(row)
    workbook.save("m.xlsx")
    run("people", "--import", "m.xlsx")
    assert book(run) == ["'=1+1,a@x.org,"]
    sheet["C7"] = "Bob"
    workbook.save("m.xlsx")
    assert "m.xlsx: row 7: Bob" in run("people", "--import", "m.xlsx", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "Name,Email,Town,Email 2\nAnn,a@x.org,Leeds,b@x.org",
        "Name,E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Label,E-mail 2 - Value\n"
        "Ann,Home,a@x.org,Work,b@x.org",
        "Name,Email,Email\nAnn,a@x.org,b@x.org",
    ],
)
def test_second_addresses_are_no_second_list(members, text):
    assert members(text).people == [Person("Ann", ("a@x.org", "b@x.org"))]


def workbook(path, rows, hidden=(), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for number in hidden:
        book.active.row_dimensions[number].hidden = True
    for place, value in cells.items():
        book.active[place] = value
    book.save(path / "m.xlsx")
    return str(path / "m.xlsx")


def test_hidden_rows_are_left_out_and_said(run, tmp_path):
    result = run("people", "--import", CASES / "files" / "hidden-rows.xlsx")
    assert "row 3 is hidden" in result.stderr
    assert book(run) == ["Ann Lee,ann@example.org,", "Bob Ray,bob@example.org,"]
    all_hidden = workbook(tmp_path, [["Name", "Email"], ["Cy", "c@x.org"]], hidden=[2])
    assert "members.all-hidden" in run("people", "--import", all_hidden, status=1).said


def test_a_link_is_read_as_it_shows(tmp_path):
    people = read_members(str(CASES / "files" / "hyperlink-formulas.xlsx")).people
    assert [one.addresses for one in people] == [("ann@example.org",), ("bob@example.org",)]
    row = ['=HYPERLINK("https://x.org","Jo ""J"" Fox")', '=hyperlink("mailto:j@x.org")', "=B1"]
    path = workbook(tmp_path, [["Name", "Email", "Fee"], row])
    assert read_members(path).people == [Person('Jo "J" Fox', ("j@x.org",))]


@pytest.mark.parametrize(
    "rows",
    [
        [["Name", "Email"], ['=C2&" "&D2', "a@x.org"]],
        [["Name", "Email"], ["Ann", '=HYPERLINK("mailto:"&C2,C2)']],
        [["Name", "Email"], ["Bob", "b@x.org"], ["=Other!A1", "=Other!B1"]],
        [["Ann", '=LOWER(A1)&"@x.org"']],
        [["=UPPER(Other!A1)", "a@x.org"]],
    ],
)
def test_other_formulas_without_a_value_are_refused_with_the_remedy(run, tmp_path, rows):
    result = run("people", "--import", workbook(tmp_path, rows), status=1)
    assert "members.formula-without-value" in result.said and book(run) == []


def test_formulas_that_were_worked_out(tmp_path):
    path = workbook(tmp_path, [["Name", "Email"], ["=X1", "a@x.org"], ["=X2", "=X2"]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b"><f>X", b' t="str"><f>X')
            new.writestr(name, re.sub(rb"X1</f><v ?(/|></v)>", b"X1</f><v>Ann</v>", part))
    assert read_members(str(tmp_path / "saved.xlsx")) == ([Person("Ann", ("a@x.org",))], [])


def test_cells_in_the_last_column_cost_no_memory(tmp_path):
    rows = [["Email", "Name"], *([f"p{n}@x.org", f"Player {n}"] for n in range(100))]
    path = workbook(tmp_path, rows, **{f"XFD{n}": "x" for n in [*range(2, 102), 5000]})
    tracemalloc.start()
    people, notes = read_members(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(people) == 100 and peak < 8_000_000
    assert [note.arguments["row"] for note in notes] == [5000]


def test_importing_twice_changes_nothing(run):
    run("people", "--import", ROOT / "examples" / "members.csv")
    before = (run.home / "contacts.json").stat()
    assert "6 as before" in run("people", "--import", ROOT / "examples" / "members.csv").stdout
    assert (run.home / "contacts.json").stat().st_ino == before.st_ino


def test_nothing_is_imported_until_the_file_is_right(run):
    run("people", "--import", "-", input=PLAIN + "Bob,,\n", status=1)
    assert book(run) == []


def test_an_import_knows_people_by_address(run):
    run("people", "j <j@x.org>", "Ann Lee <other@x.org>", "--language", "en")
    result = run("people", "--import", "-", input=PLAIN + "Oma,f@x.org,\nOpa,f@x.org,\n")
    assert {"people.renamed", "people.second-of-a-name"} <= set(result.said)
    assert book(run) == [
        *("Ann Lee,other@x.org,en", "Ann Lee,a@x.org,", "Jörg Weiß,j@x.org,de"),
        *("Oma,f@x.org,", "Opa,f@x.org,"),
    ]


def test_what_is_written_reads_back(user):
    first, second = user(), user()
    first("people", "=1+1 <a@x.org>", '<b>"B", b;=2 <b@x.org>', "Cy <c@x.org>", "Cy <-c@y.org>")
    Path("out.csv").write_bytes(first("people", "--csv").stdout_bytes)
    assert Path("out.csv").read_bytes().startswith(b"name,address,language\r\n")
    second("people", "--import", "out.csv")
    assert second("people").stdout == first("people").stdout and "\n=1+1 " in first("people").stdout


@pytest.mark.parametrize(
    ("seed", "names"),
    [("excel.csv", ["Jürgen Beispiel", "=Bo B; C"]), ("bare.csv", ["Ann", "Bob, the other"])],
)
def test_the_fuzzers_seeds(seed, names):
    people = read_as_members((ROOT / "fuzz" / "members" / seed).read_bytes())
    assert [person.name for person in people] == names
