"""Mail without an account: a file for a mail program, or a page to copy into webmail."""

import base64
import json
import os
import sys
from typing import NamedTuple

from ... import folders
from ...draw.view import ONLOOKER
from ...draw.web import rendered
from ...errors import LineDiceError, UsageError
from ...i18n import Language, Message
from ...store import files
from ...store.files import slug
from .blocks import Block, Medium, Picture
from .bodies import HtmlWriter, plain_body
from .letter import Letter
from .message import Outgoing, mailto, message_bytes, wire_address


def webmail_page(mail: Outgoing, language: Language) -> str:
    """`language` is that of the writer, who reads the page. The message keeps its reader's."""
    letter = mail.letter
    medium = Medium(is_html=True, is_pasted=True, can_reply=bool(mail.reply_addresses))
    writer = HtmlWriter(letter.language, medium, _data_address, mail.reply_link)
    preview = writer.body(letter.blocks(medium))
    formats = {
        "text/plain": plain_body(letter.blocks(Medium(is_pasted=True)), letter.language),
        "text/html": preview,
    }
    covered_for = game_file = None
    if isinstance(letter, Letter) and letter.hides_dice and letter.viewer != ONLOOKER:
        preview, covered_for = writer.body(_without_dice(letter, medium)), letter.reader
    if isinstance(letter, Letter) and not letter.shows_record:
        # The first release cannot read a packed record.
        record = _data_address(letter.record_text().encode(), "application/octet-stream")
        game_file = (f"{letter.record.header.id}.ldn", record)
    addresses = [wire_address(box.address) for box in mail.to]
    return rendered(
        "webmail.html",
        language,
        title=Message("webmail.title"),
        new_mail=mailto(addresses, mail.subject),
        addresses=addresses,
        subject=mail.subject,
        to_copy=base64.b64encode(json.dumps(formats).encode()).decode(),
        preview=preview,
        covered_for=covered_for,
        game_file=game_file,
    )


def _without_dice(letter: Letter, medium: Medium) -> list[Block]:
    """The letter as far as its picture. A notice or a question may name a die in hand."""
    blocks = letter._replace(notices=(), likely=None).blocks(medium)
    end = next((index for index, block in enumerate(blocks) if isinstance(block, Picture)), 0)
    return blocks[: end + 1]


def _data_address(data: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


class Drafts(NamedTuple):
    eml: str | None = None
    browser: bool = False
    has_many_games: bool = False

    def write(
        self, mail: Outgoing, *, is_alone: bool, language: Language, is_first: bool = False
    ) -> str:
        """Returns the file. Where there are several, each name gets its game or recipient.

        A game's first mail goes into the very file that was named. `language` is the user's own,
        for the page around the message.
        """
        letter = mail.letter
        whose = f"-{slug(mail.to[0].name)}" if mail.to else ""
        if isinstance(letter, Letter):
            name, whose = letter.record.header.id or "game", f"-{letter.viewer + 1}{whose}"
        else:
            name = slug(mail.subject)
        whose = "" if is_alone else whose
        path = self.eml or ""
        # Several mails under a name with no ending are meant for a folder.
        is_several = self.has_many_games or not is_alone
        is_bare = path not in ("", files.STDIN) and not os.path.splitext(path)[1]
        if os.path.isdir(path) or path.endswith(("/", os.sep)) or (is_several and is_bare):
            files.make_folder(path)
            path = os.path.join(path, f"{name}{whose}.eml")
        elif path == files.STDIN:
            path = path if is_alone or is_first else f"{name}{whose}.eml"
        elif path:
            stem, ending = os.path.splitext(path)
            stem = f"{stem}-{name}" if self.has_many_games else stem
            path = f"{stem}{'' if is_first else whose}{ending}"
        if path:
            _write_draft(path, message_bytes(mail, as_draft=True))
        if self.browser:
            page = _show_in_browser(webmail_page(mail, language), f"{name}{whose}.html")
            return path or page
        return path


def _write_draft(path: str, message: bytes) -> None:
    if path == files.STDIN:
        sys.stdout.buffer.write(message)
    elif path.lower().endswith(".ldn"):
        raise UsageError(Message("letter.draft-over-game"))
    else:
        files.replace(path, [message])


def _show_in_browser(page: str, name: str) -> str:
    import tempfile
    import webbrowser
    from pathlib import Path

    # A browser in a snap reads the home folder, but nothing hidden in it, and has its own /tmp.
    path = os.path.join(folders.default_games_folder(), "letters", name)
    try:
        files.make_folder(os.path.dirname(path), private=True)
        files.replace(path, [page.encode()], private=True)
    except LineDiceError:
        path = os.path.join(tempfile.mkdtemp(prefix="linedice-"), name)
        files.replace(path, [page.encode()], private=True)
    webbrowser.open(Path(path).as_uri())
    return path
