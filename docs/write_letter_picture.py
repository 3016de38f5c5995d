"""Make the pictures of a letter on a phone, with Chromium: python -m docs.write_letter_picture"""

import html
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from tests.mail.write.samples import HEAD, as_shown, mail_of, received

WIDTH = 376
GAME = f"""{HEAD}[Player "Ann" 3S 3X 2UL 2DR] [Player "Bob" 3S 1UL 2UR 2DL 2DR]
1.X 2.S 3.X 4.DL-D 5.UL 6.UR 7.DR 8.S 9.S"""
FRAME = f"""<!DOCTYPE html><meta charset="utf-8"><body style="margin:0">
<div style="box-sizing:border-box;width:{WIDTH}px;height:{{height}}px;overflow:hidden;
 border:10px solid #26282c;border-radius:38px;background:#fff;font:14px Helvetica,Arial,sans-serif">
<div style="padding:16px 18px 8px;border-bottom:1px solid #d5dbd7"><b>{{subject}}</b>
<div style="color:#55555e;margin-top:2px">Ann &lt;ann@example.org&gt;</div></div>
<iframe scrolling="no" style="border:0;margin:0 6px;width:calc(100% - 12px);height:100%"
 srcdoc="{{letter}}"></iframe></div>"""


def write_picture(name: str, language: str, height: int) -> None:
    mail = mail_of(GAME, language)
    subject, letter = html.escape(received(mail)["Subject"]), html.escape(as_shown(mail))
    with tempfile.TemporaryDirectory() as folder:
        page, shot = Path(folder, "phone.html"), Path(folder, "phone.png")
        page.write_text(
            FRAME.format(subject=subject, letter=letter, height=height), encoding="utf-8"
        )
        flags = "--headless --no-sandbox --force-device-scale-factor=2 --window-size=600,900"
        flags += " --disable-background-networking --default-background-color=00000000"
        browser = [shutil.which("chromium") or "chrome", "--host-resolver-rules=MAP * ~NOTFOUND"]
        subprocess.run(
            [*browser, *flags.split(), f"--user-data-dir={folder}", f"--screenshot={shot}", page],
            check=True,
            capture_output=True,
        )
        picture = Image.open(shot).crop((0, 0, 2 * WIDTH, 2 * height)).quantize(255)
        picture.save(Path(__file__).with_name(name), optimize=True)


if __name__ == "__main__":
    write_picture("letter.png", "en", 626)
    write_picture("letter-de.png", "de", 626)
