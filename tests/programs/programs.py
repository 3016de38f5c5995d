"""Roundcube and Thunderbird, worked as a person would work them."""

import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from shutil import copy
from typing import NamedTuple

from marionette_driver.marionette import Marionette
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tests.mail.post import body_of
from tests.programs.post_system import configure, eventually, serving
from tests.servers import HOST, PASSWORD, free_port


class Habits(NamedTuple):
    is_html: bool = False
    is_above: bool = True
    signature: str = ""


PLAIN = Habits()
_BELOW_THE_QUOTE = """const editor = tinymce.activeEditor;
const line = editor.dom.create("p", {}, "<br>");
editor.getBody().querySelector("blockquote").after(line);
editor.selection.setCursorLocation(line, 0);"""


class MailProgram:
    """Each action is on the newest mail, or on the newest that is `about` some words."""

    def __init__(self, post, name, address):
        self.post, self.name, self.address = post, name, address

    def read(self, about=""):
        """The text as it is shown. All of its pictures must have loaded."""
        inbox = self.post.inbox(self.address)
        text, picture_widths = self._show(max(uid for uid in inbox if about in body_of(inbox[uid])))
        assert all(picture_widths)
        self.pictures = len(picture_widths)
        print(f"{self.name} reads:", text := " ".join(text.split()))
        return text

    def tap(self, label, habits=PLAIN, about=""):
        self._choose(habits, self.address)
        self.read(about)
        self._tap(label)
        self._send()

    def reply(self, text, habits=PLAIN, sender=None, about=""):
        self._choose(habits, sender or self.address)
        self.read(about)
        self._reply(text)
        self._send()


class Roundcube(MailProgram):
    def __init__(self, post, name, address, browser, folder, language):
        super().__init__(post, name, address)
        self._browser, self._folder, self._language = browser, folder, language
        self.port = free_port()
        for file in ("defaults.inc.php", "mimetypes.php"):
            copy(f"/etc/roundcube/{file}", folder)
        self._configure(PLAIN)

    def log_in(self):
        self._browser.get(f"http://localhost:{self.port}/")
        self._find("#rcmloginuser").send_keys(self.address)
        self._find("#rcmloginpwd").send_keys(PASSWORD + "\n")
        self._wait_for("rcmail.task == 'mail'")

    def _configure(self, habits):
        configure(
            self._folder / "config.inc.php",
            folder=self._folder,
            host=HOST,
            imap_port=self.post.imap_port,
            smtp_port=self.post.smtp_port,
            language=self._language,
            htmleditor=int(habits.is_html),
            reply_mode=int(habits.is_above),
        )

    def _find(self, selector):
        return self._browser.find_element(By.CSS_SELECTOR, selector)

    def _wait_for(self, condition):
        script = f"return !!(window.rcmail && rcmail.loaded && {condition})"
        eventually(lambda: self._browser.execute_script(script), condition)

    def _choose(self, habits, sender):
        self._habits = habits
        self._configure(habits)
        with closing(sqlite3.connect(self._folder / "roundcube.db")) as database, database:
            change = "UPDATE identities SET name = ?, email = ?, signature = ?"
            database.execute(change, (self.name, sender, habits.signature))

    def _show(self, uid):
        address = f"http://localhost:{self.port}/?_task=mail&_mbox=INBOX&_action=show&_uid={uid}"
        self._browser.get(address)
        self._wait_for("[...document.images].every(image => image.complete)")
        pictures = self._browser.find_elements(
            By.CSS_SELECTOR, "#messagebody .message-htmlpart img"
        )
        return self._find("#messagebody").text, [
            one.get_property("naturalWidth") for one in pictures
        ]

    def _tap(self, label):
        self._browser.find_element(By.PARTIAL_LINK_TEXT, label).click()
        eventually(self._find("#mailto-menu a.compose").is_displayed, "the menu")
        self._find("#mailto-menu a.compose").click()
        self._wait_for_editor()

    def _reply(self, text):
        self._find("#toolbar-menu a.reply").click()
        self._wait_for_editor()
        if self._habits.is_html and not self._habits.is_above:
            # Only in this mode does Roundcube not put the cursor where the reply belongs.
            self._browser.execute_script(_BELOW_THE_QUOTE)
        ActionChains(self._browser).send_keys(text).perform()

    def _wait_for_editor(self):
        self._wait_for("rcmail.env.action == 'compose' && !rcmail.busy")
        if self._browser.execute_script("return $('[name=_is_html]').val() == '1'"):
            self._wait_for("window.tinymce && tinymce.activeEditor?.initialized && rcmail.cmp_hash")

    def _send(self):
        self._find("button.send").click()
        self._wait_for("rcmail.env.action != 'compose'")


@contextmanager
def roundcube(post, name, address, browser, folder, language):
    program = Roundcube(post, name, address, browser, folder, language)
    pages = "/var/lib/roundcube/public_html"
    # The settings change between requests, faster than a cache would notice.
    php = ["php", "-d", "opcache.enable=0", "-S", f"{HOST}:{program.port}", "-t", pages]
    environment = os.environ | {"ROUNDCUBE_CONFIG_DIR": str(folder)}
    with serving(php, program.port, folder / "php.log", env=environment):
        program.log_in()
        yield program


class Thunderbird(MailProgram):
    def __init__(self, post, name, address, marionette):
        super().__init__(post, name, address)
        self._marionette = marionette

    def send_draft(self, path):
        """It must open in the composer by itself."""
        self._choose(Habits(is_html=True), self.address)
        self._do("openDraft", str(path))
        self._send()

    def _do(self, step, *values):
        script = Path(__file__).with_name("thunderbird.js").read_text("utf-8")
        answer = self._marionette.execute_async_script(
            script, [step, values], script_timeout=200_000, sandbox="system"
        )
        assert "error" not in answer, f"{step}: {answer['error']}"
        return answer.get("result")

    def _choose(self, habits, sender):
        identity = {"email": sender, "composeHtml": habits.is_html, "htmlSigText": habits.signature}
        place = {"replyOnTop": int(habits.is_above), "sigBottom": not habits.is_above}
        self._do("choose", PASSWORD, identity | place)

    def _show(self, uid):
        return self._do("show", uid)

    def _tap(self, label):
        self._do("tap", label)

    def _reply(self, text):
        self._do("reply")
        self._do("type", text)

    def _send(self):
        self._do("send")


@contextmanager
def thunderbird(post, name, address, folder):
    ports = {"imap_port": post.imap_port, "smtp_port": post.smtp_port}
    configure(folder / "user.js", host=HOST, name=name, address=address, **ports)
    flags = "--headless --marionette --remote-allow-system-access --no-remote --profile"
    command, port = ["thunderbird", *flags.split(), folder], 2828
    with serving(command, port, folder / "log", env=os.environ | {"HOME": str(folder)}):
        marionette = Marionette(HOST, port)
        marionette.start_session()
        marionette.set_context("chrome")
        program = Thunderbird(post, name, address, marionette)
        program._choose(PLAIN, address)
        yield program
        marionette.delete_session()
