"""One self-contained web page that steps through a game. Without scripts it shows one step."""

from typing import NamedTuple

from ..i18n import Language, Message, Text
from ..rules.faces import FACE_WORDS, FACES
from .diagram import Scene, lone_tile
from .pictures import (
    DIE,
    ONE_DIE,
    TABLE,
    bounds,
    cells_of,
    elements,
    shapes_of,
    tile_shapes,
    view_box,
)
from .screen import is_comment
from .text import dice
from .view import View, why_out
from .web import escaped, web_page

# The script of the replay page: stepping, and fitting each step to the screen.


SCRIPT = """
const SMALLEST_DIE = 0.28, LARGEST_DIE = 0.8, TEXT_PIXELS = 90;
const nav = document.querySelector("nav");
const [stage, slider, zoom] = ["stage", "step", "zoom"].map(id => document.getElementById(id));
const steps = [...document.querySelectorAll("section")];
const hands = [...document.querySelectorAll(".hands")];
const numbers = text => text.split(" ").map(Number);
const clamp = (low, value, high) => Math.max(low, Math.min(high, value));
const game = numbers(stage.dataset.box);
let showsAll = false;

// The picture, the text and the buttons share one screen.
function fitStage() {
  const scale = clamp(SMALLEST_DIE, stage.clientWidth / game[2], LARGEST_DIE);
  const wanted = Math.max(game[3] * scale + TEXT_PIXELS, 380);
  const others = stage.offsetTop + nav.offsetHeight + 2;
  stage.style.height = `min(${wanted}px, 100vh - ${others}px)`;
  stage.style.height = `min(${wanted}px, 100svh - ${others}px)`;
}

// One frame for the whole game if its dice stay large enough; else the view follows the head.
function fitPicture(picture) {
  const { width, height } = picture.getBoundingClientRect();
  const now = numbers(picture.dataset.box), head = numbers(picture.dataset.head);
  const fitting = box => Math.min(width / box[2], height / box[3]);
  const box = fitting(game) >= SMALLEST_DIE ? game : now;
  const largest = box === game ? LARGEST_DIE : SMALLEST_DIE;
  const isCut = fitting(box) < SMALLEST_DIE;
  const scale = isCut && !showsAll ? SMALLEST_DIE : Math.min(fitting(box), largest);
  const size = [width / scale, height / scale];
  const corner = size.map((side, axis) => {
    const start = box[axis], spare = box[axis + 2] - side;
    return spare < 0 ? start + spare / 2 : clamp(start, head[axis] - side / 2, start + spare);
  });
  picture.setAttribute("viewBox", [...corner, ...size].join(" "));
  zoom.hidden = !isCut;
  zoom.textContent = showsAll ? "+" : "\\u2212";
}

function go(wanted) {
  const step = clamp(0, wanted, steps.length - 1);
  for (const parts of [steps, hands]) parts.forEach((part, at) => { part.hidden = at !== step; });
  slider.value = step;
  document.getElementById("count").textContent = step + " / " + (steps.length - 1);
  const picture = steps[step].querySelector(".table");
  if (picture) fitPicture(picture);
}

const moves = { first: -Infinity, back: -1, forward: 1, last: Infinity };
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };
const move = by => go(Number(slider.value) + by);
for (const name in moves) document.getElementById(name).onclick = () => move(moves[name]);
slider.oninput = () => move(0);
zoom.onclick = () => { showsAll = !showsAll; move(0); };
onresize = () => { fitStage(); move(0); };
document.addEventListener("keydown", event => {
  if (keys[event.key] && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    move(moves[keys[event.key]]);
  }
});
document.body.className = "stepping";
nav.hidden = false;
document.getElementById("keys").hidden = !matchMedia("(hover: hover)").matches;
fitStage();
go(Number(slider.getAttribute("value")));
"""


_STYLE = f"""
body {{ max-width: 46em; padding-top: 0; }}
h1 {{ font-size: 1.15em; }}
#faces {{ position: absolute; width: 0; height: 0; }}
#stage {{ position: relative; }}
section {{ display: flex; flex-direction: column; height: 100%; }}
.table {{ width: 100%; max-height: 70vh; background: {TABLE}; border-radius: 8px; }}
.told p, .aside p {{ margin: 4px 0; }}
.said {{ font-style: italic; padding-left: 1em; }}
.next, .status {{ font-weight: bold; }} .out, .aside {{ color: var(--quiet); }}
.aside {{ font-size: 14px; margin: 10px 0; }}
nav {{ display: grid; grid-template-columns: auto 1fr 1fr auto; gap: 0 6px; align-items: center; }}
nav button {{ padding: 9px 6px; }}
nav input {{ grid-column: 1 / 4; min-width: 0; height: 44px; margin: 0; }}
#count {{ text-align: right; min-width: 3.6em; white-space: nowrap; }}
#zoom {{ position: absolute; top: 4px; right: 4px; padding: 0; font-size: 22px; }}
table {{ width: 100%; max-width: 30em; font-size: 14px; }}
td, th {{ text-align: center; padding: 4px 1px; }} th {{ font-size: 12px; vertical-align: bottom; }}
td:first-child {{ text-align: left; overflow-wrap: anywhere; }}
td:last-child {{ font-size: 13px; line-height: 1.1; }}
th svg {{ width: 21px; height: 21px; padding: 1.5px; display: block; margin: auto;
          background: {TABLE}; border-radius: 4px; }}
.stepping h1 {{ white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }}
.stepping .table {{ flex: 1 1 0; min-height: 0; max-height: none; }}
.stepping .told {{ flex: none; min-height: 5.2em; max-height: 65%; overflow-y: auto; }}
"""


class PageStep(NamedTuple):
    view: View
    scene: Scene
    story: list[Message]


def game_page(
    title: Text, facts: list[str], steps: list[PageStep], opens_at: int | None, language: Language
) -> str:
    """Without `opens_at` the page starts at the first step, or without scripts at the last."""

    def say(text: Text) -> str:
        return escaped(language(text))

    def button(name: str, sign: str, label: Message) -> str:
        return f'<button id="{name}" aria-label="{say(label)}" title="{say(label)}">{sign}</button>'

    still = len(steps) - 1 if opens_at is None else opens_at
    stage, hands = [], []
    for index, step in enumerate(steps):
        hidden = "" if index == still else " hidden"
        stage.append(
            f"<section{hidden}>{_picture(step, language)}{_told(step, language)}</section>"
        )
        hands.append(f'<div class="hands"{hidden}>{_hands(step, language)}</div>')
    symbols = "".join(
        f'<symbol id="{face}" viewBox="{view_box(ONE_DIE)}">'
        f"{elements(tile_shapes(lone_tile(face)))}</symbol>"
        for face in FACES
    )
    has_dice = any(step.scene.tiles for step in steps)
    legend = say(Message("page.legend")) if has_dice else ""
    box = view_box(bounds(step.scene for step in steps))
    body = f"""<svg id="faces" aria-hidden="true">{symbols}</svg>
<main><div id="stage" aria-live="polite" data-box="{box}">
{"".join(stage)}
<button id="zoom" hidden aria-label="{say(Message("page.zoom"))}"
 title="{say(Message("page.zoom"))}"></button></div>
<nav hidden>{button("first", "&laquo;", Message("page.first"))}
<button id="back">&lsaquo; {say(Message("page.back"))}</button>
<button id="forward">{say(Message("page.forward"))} &rsaquo;</button>
{button("last", "&raquo;", Message("page.last"))}
<input id="step" type="range" max="{len(steps) - 1}" value="{opens_at or 0}"
 aria-label="{say(Message("page.step"))}"><span id="count"></span></nav>
{"".join(hands)}</main>
<div class="aside"><p>{legend}</p><p id="keys" hidden>{say(Message("page.keys"))}</p>
<p>{say(" · ".join(facts))}</p></div>"""
    return web_page(language(title), body, _STYLE, SCRIPT if len(steps) > 1 else "", language)


def _picture(step: PageStep, language: Language) -> str:
    scene = step.scene
    if not (scene.tiles or scene.heads):
        return ""
    box, (x, y) = bounds([scene]), cells_of(scene)[-1]
    return (
        f'<svg class="table" role="img" aria-label="{escaped(language(step.view.status()))}" '
        f'viewBox="{view_box(box)}" data-box="{view_box(box)}" data-head="{x * DIE} {y * DIE}" '
        f'height="{box.height * 0.7:g}">{elements(shapes_of(scene))}</svg>'
    )


def _told(step: PageStep, language: Language) -> str:
    lines = [("said" if is_comment(line) else "", line) for line in step.story]
    if step.scene.dead_end:
        lines.append(("", Message("page.dead-end")))
    lines.append(("status", step.view.status()))
    told = (f'<p class="{kind}">{escaped(language(line).strip())}</p>' for kind, line in lines)
    return f'<div class="told">{"".join(told)}</div>'


def _hands(step: PageStep, language: Language) -> str:
    view, game = step.view, step.view.game
    if game.is_result_alone:
        return ""
    faces = FACES if game.setup.has_hands else ()
    heads = "".join(
        f'<th title="{escaped(language(FACE_WORDS[face]))}"><svg role="img" '
        f'aria-label="{escaped(language(FACE_WORDS[face]))}"><use href="#{face}"/></svg>{face}</th>'
        for face in faces
    )
    total = escaped(language(Message("page.left")))
    rows, reasons = [], []
    for seat, left in enumerate(game.left):
        hand = view.hand(seat)
        counts = "".join(f"<td>{'?' if hand is None else hand.get(f, '-')}</td>" for f in faces)
        kind = "next" if seat == game.seat and not game.is_over else "in"
        if seat not in game.active:
            kind = "out"
            reasons.append(why_out(game, seat))
        name = Message("page.out", name=game.name(seat)) if kind == "out" else game.name(seat)
        cells = (
            f"<td>{escaped(language(name))}</td>{counts}<td>{escaped(language(dice(left)))}</td>"
        )
        rows.append(f'<tr class="{kind}">{cells}</tr>')
    earlier = "".join(
        f"<p>{escaped(language(why))}</p>" for why in reasons if why not in step.story
    )
    return (
        f"<table><tr><th></th>{heads}<th>{total}</th></tr>"
        f'{"".join(rows)}</table><div class="aside">{earlier}</div>'
    )
