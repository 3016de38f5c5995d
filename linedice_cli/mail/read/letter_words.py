"""Which words of a quoted letter are ours, and which its reader has typed into it.

Every word of a letter comes from a message of the catalogues, so they say what it can have said,
however it was wrapped or converted since. `earlier_letters.txt` does so for earlier releases.
"""

import gettext
import io
import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from ...i18n import known_languages
from ...i18n.compiling import compiled
from ...i18n.languages import FOLDER
from ...notation.vocabulary import Phrasing, codes, mentions

_NOT_IN_LETTERS = ("help.", "typed.", "click.")
_IN_CHOICES = ("letter.choice.", "offer.", "face.", "direction.")
_WORD = re.compile(r"[^\W\d_]+")
_GAP = re.compile(r"\{[^{}]*\}")
# Links and pictures as mail programs spell them out, addresses, ids, commands and our dates.
_NOISE = re.compile(
    r"<[^<>\n]{1,300}>|\[[^\[\]]{1,200}\]|(?<!\S)(?=\S*?(?:%[0-9A-F]{2}|\w@\w|://|cid:|\.png))\S+"
    r"|\b(?=[a-z]*\d)[a-z\d]{8,}\b|\blinedice(?:\s+[\w.-]{1,40}){1,4}?\s+--[a-z]+"
    r"|\b[A-Z][a-z]{1,12},\s+\d\d?\.?\s+\w{3,12}\s+\d{4},\s+\d\d:\d\d(?:\s+Uhr)?(?:\s+[A-Z]{2,5}\b)?"
)
# Somebody's comment or note in an earlier release's letter, and words within a sentence.
_QUOTATION = re.compile(
    r'(?m)(?:^|(?<=: ))["„“](?:.|\n(?!\n)){1,1300}?["“”]$'
    r'|(?<!\w)["„“](?:[^"„“”\n]|\n(?!\n)){1,1300}["“”](?!\w)'
)
_STOP = re.compile(r"(?:(?<!\d)\.|[!?:)\]|#+]|× ?\d+)[.)\"“”*]*+(?=\s|$)|\)\.?|\n")
# The end of a sentence, a paragraph, or a line too short to have been wrapped.
_ENDED = re.compile(r"(?:(?:\D\.|[!?:)#]|× ?\d+)\*?\s*|\n.{0,24}\n)\Z")
_EMOJI = re.compile("[\u2700-\u27bf\U0001f000-\U0001faff]")
_LAYOUT = re.compile(r"[()×:#|+]")
# A diagram's tail or head can stand alone on its line.
_DRAWING = re.compile(r"[\s#+|*-]*[o?][\s#+|*-]*")
_SURELY_OURS = 3
"""Words in a row. Fewer may be anybody's."""
_LONGEST_INSERTION = 150
_LONGEST_NAME = 8


class _Run(NamedTuple):
    """The words of a message between two of its arguments."""

    words: tuple[str, ...]
    has_gap_before: bool = False
    has_gap_after: bool = False
    following: tuple[str, ...] = ()
    """The words after the next argument."""


class _Origin(Enum):
    FOREIGN = auto()
    PERHAPS_OURS = auto()
    OURS = auto()


@lru_cache(maxsize=8)
def typed_into(letter: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...] | None:
    """`known` are the names and people's words in it. None if it is like no letter of ours."""
    reading = _Letter("\n".join(letter), known)
    if 2 * reading.origins.count(_Origin.FOREIGN) > max(len(reading.origins), _LONGEST_INSERTION):
        return None
    return tuple(
        text for text in reading.typed() if not (is_ours(text) or _DRAWING.fullmatch(text))
    )


def is_ours(text: str) -> bool:
    """Whether it is a stretch of one of our sentences, too long to be so by chance."""
    words = _words(text)
    return len(words) > _SURELY_OURS + 1 and f" {' '.join(words)} " in _all_runs()


def describes_a_choice(text: str) -> bool:
    """Whether it is what our list of moves has in brackets."""
    words, reached = _words(text), {0}
    for start in range(len(words)):
        if start in reached:
            found = (run for run in _choices() if words[start : start + len(run)] == run)
            reached |= {start + len(run) for run in found}
    return bool(words) and len(words) in reached and not re.search(r"[^\w\s.,:=()-]", text)


class _Letter:
    def __init__(self, text: str, known: Iterable[str]) -> None:
        self._text = text
        self._plain = _without_noise(text)
        self._found = list(_WORD.finditer(self._plain))
        self._starts = [word.start() for word in self._found]
        self._keys = tuple(word[0].casefold() for word in self._found)
        self.origins = [_Origin.FOREIGN] * len(self._keys)
        self._inserted: set[int] = set()
        """The words that interrupt a sentence of ours."""

        theirs = [_words(_without_noise(text)) for text in known]
        present, runs = set(self._keys), defaultdict(list)
        for run in (*_runs(), *map(_Run, theirs)):
            if run.words and present.issuperset(run.words):
                runs[run.words[0]].append(run)
        starts = [(index, run) for index, key in enumerate(self._keys) for run in runs[key]]
        single = {word for words in theirs if len(words) < _LONGEST_NAME for word in words}
        for index, key in enumerate(self._keys):
            if len(key) == 1 or key in single or key in codes():
                self._mark([index], _Origin.PERHAPS_OURS)
        self._names = {index for index, key in enumerate(self._keys) if key in single}
        for passed_on in re.finditer("(?m)^>.*", self._plain):
            self._mark(self._within(*passed_on.span()), _Origin.OURS)
        whole = [(i, run) for i, run in starts if self._keys[i : i + len(run.words)] == run.words]
        for index, run in whole:
            is_sure = len(run.words) >= _SURELY_OURS
            span = range(index, index + len(run.words))
            if run.words[1:] and run.words not in theirs:
                # Somebody's short comment may have words of ours in it.
                self._names.difference_update(span)
            self._mark(span, _Origin.OURS if is_sure else _Origin.PERHAPS_OURS)
            if not is_sure and len(run.words + run.following) >= _SURELY_OURS:
                self._mark_around_an_argument(index, run)
        for index, run in sorted(starts, key=lambda start: -len(start[1].words)):
            if len(run.words) >= _SURELY_OURS and self.origins[index] is not _Origin.OURS:
                self._mark_interrupted(index, run)
        for index, run in whole:
            self._mark_arguments(index, index + len(run.words), run)
        for index, run in whole:
            if run.has_gap_after and not (run.has_gap_before or run.following):
                self._mark_after_a_lead(index, run)
        for quoted in _QUOTATION.finditer(self._plain):
            self._mark(self._within(*quoted.span()), _Origin.PERHAPS_OURS)
            self._plain = self._plain.replace(quoted[0], re.sub(".", "#", quoted[0]), 1)

    def typed(self) -> Iterator[str]:
        """Each stretch of a line that is not ours."""
        spans: list[tuple[int, int]] = []
        for start, end in self._stretches():
            if not self._is_typed(start, end):
                continue
            if spans and not self._text[spans[-1][1] : start].strip(" "):
                start = spans.pop()[0]
            spans.append((start, end))
        return (self._text[start:end].lstrip(' .,:)*"“”').rstrip() for start, end in spans)

    def _mark(self, indexes: Iterable[int], origin: _Origin) -> None:
        for index in indexes:
            if self.origins[index] is not _Origin.OURS:
                self.origins[index] = origin

    def _mark_around_an_argument(self, start: int, run: _Run) -> None:
        """`Your move 7.X is withdrawn`, where neither half says enough."""
        gap = start + len(run.words)
        for resumes in range(gap, min(gap + _LONGEST_NAME, len(self._keys))):
            if re.search(r"(?<!\d)[.!?]|\n\n", self._between(resumes)):
                return
            if self._keys[resumes : (end := resumes + len(run.following))] == run.following:
                self._mark(range(start, end), _Origin.OURS)
                return
            if self._found[resumes][0].islower() and self._keys[resumes] not in _short_words():
                return

    def _mark_after_a_lead(self, start: int, run: _Run) -> None:
        """`You laid 7.X.` and `Plans: 9.S 10.UL`, unless a player could say the same."""
        end = start + len(run.words)
        is_a_lead = len(run.words) > 1 or self._plain.startswith(":", self._found[end - 1].end())
        if not is_a_lead or self.origins[start] is _Origin.OURS:
            return
        line = self._plain[self._found[start].start() :].partition("\n")[0]
        rest = self._within(self._found[end - 1].end(), self._found[start].start() + len(line))
        is_a_players = Phrasing(line).ends(0, "i", "play", "label", "meant", "no")
        if not is_a_players and all(self._keys[index] in _short_words() for index in rest):
            self._mark([*range(start, end), *rest], _Origin.OURS)

    def _mark_interrupted(self, start: int, run: _Run) -> None:
        """A sentence of ours in which somebody has typed, as at the end of a wrapped line."""
        keys, words = self._keys, run.words
        same = len(os.path.commonprefix([keys[start : start + len(words)], words]))
        for length in range(min(same, len(words) - 1), max(same - 2, 0), -1):
            rest = words[length:]
            for resumes in range(start + length, min(start + _LONGEST_INSERTION, len(keys))):
                if self.origins[resumes] is _Origin.OURS:
                    break
                if keys[resumes] == rest[0] and keys[resumes : resumes + len(rest)] == rest:
                    end, between = resumes + len(rest), self.origins[start + length : resumes]
                    if len(between) > _SURELY_OURS and _Origin.FOREIGN not in between:
                        break
                    self._mark([*range(start, start + length), *range(resumes, end)], _Origin.OURS)
                    self._inserted.update(range(start + length, resumes))
                    self._mark_arguments(start, end, run)
                    return

    def _mark_arguments(self, start: int, end: int, run: _Run) -> None:
        """Names that we were not told, dates and moves, where a message has room for them."""
        is_sure = len(run.words) >= _SURELY_OURS
        before = range(start - 1, max(start - _LONGEST_NAME, 0) - 1, -1)
        after = range(end, min(end + _LONGEST_NAME, len(self._keys)))
        for has_gap, indexes in ((run.has_gap_before, before), (run.has_gap_after, after)):
            for index in indexes if has_gap else ():
                between = self._between(index + (indexes is before))
                is_apart = re.search(r"(?<!\d)\.|[!?)]|\n\n" if is_sure else "[^ ]", between)
                is_date = re.match(r" \d{4}", self._plain[self._found[index].end() :][:5])
                is_apart = is_apart or (None if is_date else re.search(r"\d\.\s", between))
                is_word = self.origins[index] is _Origin.FOREIGN and self._found[index][0].islower()
                if is_apart or is_word or (indexes is before and "\n" in between):
                    break
                self._mark([index], _Origin.OURS if is_sure else _Origin.PERHAPS_OURS)

    def _between(self, index: int) -> str:
        return self._plain[self._found[index - 1].end() : self._found[index].start()]

    def _within(self, start: int, end: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def _stretches(self) -> Iterator[tuple[int, int]]:
        """Between the ends of lines and sentences, and words that are surely ours."""
        ours = (w for w, o in zip(self._found, self.origins, strict=True) if o is _Origin.OURS)
        cuts = [word.span() for word in ours]
        for stop in _STOP.finditer(self._plain):
            cuts.append(stop.span() if stop[0] == "\n" else (stop.end(), stop.end()))
        start = 0
        for end, following in [*sorted(cuts), (len(self._plain), 0)]:
            if self._plain[start:end].strip():
                yield start, end
            start = max(start, following)

    def _is_typed(self, start: int, end: int) -> bool:
        indexes, text = self._within(start, end), self._plain[start:end]
        before, after = (
            self._plain[:start].rstrip(" "),
            re.sub(r"^ *\n? *", "", self._plain[end : end + 99]),
        )
        if self._plain.startswith(">", self._plain.rfind("\n", 0, start) + 1):
            return False
        if any(self.origins[i] is _Origin.FOREIGN or i in self._inserted for i in indexes):
            return True
        if _EMOJI.search(text):
            return True
        # `4.UL` and `no, cross` are all our words, but no letter has them on their own.
        is_in_brackets = before.rfind("(") > before.rfind(")") and re.match(r"[^(\n]*\)", after)
        is_explained = after.startswith(("(", "×")) or is_in_brackets
        if is_explained or _LAYOUT.search(text) or not _ENDED.search(f"\n\n{before}"[-40:]):
            return False
        line, row = Phrasing(text), self._text[start:].partition("\n")[0]
        words = tuple(self._keys[i] for i in indexes if i not in self._names)
        unnamed = tuple(word for word in words if word not in codes())
        if indexes and indexes[0] in self._names and unnamed in _whole_messages():
            # `Bob laid 7.X.`
            return False
        is_a_row = before.endswith("\n") and row.strip() == text.strip() and "*" not in row
        if is_a_row and words not in _whole_messages() and (words or "?" in row):
            return True
        is_an_answer = line.ends(0, "undo", "no", "halt", "resign") and not (
            words[1:] and words in _whole_messages()
        )
        return any(mentions(line)) or bool(is_an_answer)


def _without_noise(text: str) -> str:
    """With everything else in its place."""
    return re.sub(r"(?<=\d)x", "×", _NOISE.sub(lambda noise: re.sub(".", " ", noise[0]), text))


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(text))


class _Catalogue(gettext.GNUTranslations):
    _catalog: dict[str | tuple[str, int], str]

    def texts(self) -> Iterator[tuple[str, str]]:
        for key, text in self._catalog.items():
            yield key if isinstance(key, str) else key[0], text


@cache
def _messages() -> list[tuple[str, str]]:
    catalogues = (_Catalogue(io.BytesIO(compiled(FOLDER, code))) for code in known_languages())
    return [pair for catalogue in catalogues for pair in catalogue.texts() if pair[0]]


@cache
def _templates() -> list[list[tuple[str, ...]]]:
    """Of each message that a letter may hold or have held, the words between its arguments."""
    path = os.path.join(os.path.dirname(__file__), "earlier_letters.txt")
    with open(path, encoding="utf-8") as file:
        texts = [line for line in file if not line.startswith("#")]
    texts += (text for id, text in _messages() if not id.startswith(_NOT_IN_LETTERS))
    texts = [_without_noise(text) if "[" in text else text for text in texts]
    return [[*map(_words, _GAP.split(text))] for text in texts]


@cache
def _whole_messages() -> set[tuple[str, ...]]:
    return {tuple(chain(*stretches)) for stretches in _templates()} - {()}


@cache
def _runs() -> list[_Run]:
    runs = (
        _Run(
            words,
            index > 0,
            index + 1 < len(stretches),
            next(filter(None, stretches[index + 1 :]), ()),
        )
        for stretches in _templates()
        for index, words in enumerate(stretches)
        if words
    )
    # The words of a date that have no capital, such as `at`, are in its format.
    dates = (word for id, text in _messages() if id.startswith("format.") for word in _words(text))
    return list(dict.fromkeys([*runs, *(_Run((word,)) for word in dates)]))


@cache
def _short_words() -> set[str]:
    """Those that can be a message's argument, such as the name of a die."""
    return {word for run in _choices() for word in run}


@cache
def _all_runs() -> str:
    return "|".join(f" {' '.join(run.words)} " for run in _runs())


@cache
def _choices() -> set[tuple[str, ...]]:
    texts = (text for id, text in _messages() if id.startswith(_IN_CHOICES))
    runs = {_words(stretch) for text in texts for stretch in _GAP.split(text)}
    return (runs | {(letters,) for letters in (*codes(), *"udlr")}) - {()}
