"""Mail without an account: a file for a mail program, or a page to copy into webmail."""

import base64
import json
import os
import sys
from html import escape
from typing import NamedTuple

from ... import folders
from ...draw.view import ONLOOKER
from ...draw.web import escaped, web_page
from ...errors import LineDiceError, UsageError
from ...i18n import Language, Message
from ...store import files
from ...store.files import slug
from .blocks import Block, Medium, Picture
from .bodies import DARK_STYLE, HtmlWriter, plain_body
from .letter import Letter
from .message import Outgoing, mailto, message_bytes, wire_address

# The page from which a mail is copied into webmail.


_STYLE = f"""
body {{ max-width: 560px; }}
header {{ display: flex; gap: 8px; align-items: end; justify-content: space-between;
          margin: 12px 0 4px; }}
h2 {{ margin: 0; }} header button {{ min-width: 7em; }}
.box {{ border: 1px solid var(--quiet); border-radius: 8px; overflow: hidden;
        -webkit-user-select: all; user-select: all; }}
.line {{ padding: 8px 10px; overflow-wrap: anywhere; }}
#message {{ margin: 0 -4px; }} #message a {{ pointer-events: none; }}
.button {{ display: block; text-align: center; text-decoration: none; font-weight: bold; }}
#game-file {{ display: block; padding: 13px 0; font-size: 14px; }}
.aside {{ font-size: 14px; color: var(--quiet); }}
{DARK_STYLE}
"""

# The copy event is the one way to the clipboard that every browser allows to a local file.
_SCRIPT = """
const box = document.getElementById("message");
const message = JSON.parse(atob(box.dataset.message));
let chosen = null;
document.addEventListener("copy", event => {
  const source = chosen || (box.contains(getSelection().anchorNode) && box);
  if (!source) return;
  const formats = source === box ? message : { "text/plain": source.textContent };
  for (const format in formats) event.clipboardData.setData(format, formats[format]);
  event.preventDefault();
});
function copy(source) {
  chosen = source;
  getSelection().selectAllChildren(source);
  const isCopied = document.execCommand("copy");
  chosen = null;
  if (isCopied) getSelection().removeAllRanges();
  return isCopied;
}
const buttons = document.querySelectorAll("button");
for (const button of buttons) {
  const label = button.textContent;
  button.hidden = false;
  button.onclick = () => {
    for (const other of buttons) other.textContent = label;
    const isCopied = copy(document.getElementById(button.dataset.source));
    button.textContent = isCopied ? button.dataset.done : button.dataset.failed;
  };
}
document.getElementById("new-mail").onclick = () => {
  document.querySelector("button[data-source=message]").click();
};
"""


def webmail_page(mail: Outgoing, language: Language) -> str:
    """`language` is that of the writer, who reads the page. The message keeps its reader's."""
    letter = mail.letter
    medium = Medium(is_html=True, is_pasted=True, can_reply=bool(mail.reply_addresses))
    writer = HtmlWriter(letter.language, medium, _data_address, mail.reply_link)
    shown = writer.body(letter.blocks(medium))
    formats = {
        "text/plain": plain_body(letter.blocks(Medium(is_pasted=True)), letter.language),
        "text/html": shown,
    }
    message = base64.b64encode(json.dumps(formats).encode()).decode()

    def say(text: Message) -> str:
        return escaped(language(text))

    aside = game_file = ""
    if isinstance(letter, Letter) and letter.hides_dice and letter.viewer != ONLOOKER:
        shown = writer.body(_without_dice(letter, medium))
        covered = Message("webmail.covered", name=letter.record.game.name(letter.viewer))
        aside = f"<p>{say(covered)}</p>"
    if isinstance(letter, Letter) and not letter.shows_record:
        game_file = _game_file_link(letter, say(Message("webmail.game-file")))

    def heading(title: Message, source: str) -> str:
        label = say(Message("webmail.copy"))
        return (
            f'<header><h2>{say(title)}</h2><button hidden aria-live="polite" '
            f'data-source="{source}" data-done="{say(Message("webmail.copied"))}" '
            f'data-failed="{say(Message("webmail.copy-by-hand"))}">'
            f"{label}</button></header>"
        )

    addresses = [wire_address(box.address) for box in mail.to]
    to = f'<p class="aside">{say(Message("webmail.no-address"))}</p>'
    if addresses:
        to = heading(Message("webmail.to"), "to")
        to += f'<div class="box line" id="to">{escaped(", ".join(addresses))}</div>'
    body = f"""<a class="button" id="new-mail" href="{escape(mailto(addresses, mail.subject))}">\
{say(Message("webmail.new-mail"))}</a>
<p class="aside">{say(Message("webmail.how"))}</p>
{to}
{heading(Message("webmail.subject"), "subject")}
<div class="box line" id="subject">{escaped(mail.subject)}</div>
{heading(Message("webmail.message"), "message")}{aside}
<div class="box" id="message" data-message="{message}">{shown}</div>{game_file}"""
    return web_page(language(Message("webmail.title")), body, _STYLE, _SCRIPT, language)


def _without_dice(letter: Letter, medium: Medium) -> list[Block]:
    """The letter as far as its picture. A notice may say why a die cannot be laid."""
    blocks = letter._replace(notices=()).blocks(medium)
    end = next(index for index, block in enumerate(blocks) if isinstance(block, Picture))
    return blocks[: end + 1]


def _game_file_link(letter: Letter, label: str) -> str:
    """The last release cannot read a packed record."""
    record = _data_address(letter.record_text().encode(), "application/octet-stream")
    return f'<a id="game-file" download="{letter.record.header.id}.ldn" href="{record}">{label}</a>'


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
