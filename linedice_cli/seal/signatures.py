"""What each player signs, and the signatures themselves (Ed25519)."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..errors import SealError
from ..i18n import Message
from ..notation.parsed import Comment, ParsedRecord
from ..notation.record import GameRecord, replay, spell
from ..notation.text import Piece, meaning
from ..rules.faces import Departure, Word
from .deal import Deal, deal_in, encoded


def join_statement(deal: Deal, rank: int) -> bytes:
    then = deal.as_joined_by(rank)
    return encoded("join", rank + 1, deal.terms(), then.keys, then.commits, then.secrets)


def statement(deal: Deal, record: GameRecord, rank: int) -> bytes:
    """What a player's signature must cover: all up to their last entry and its comments.

    For a player who has chosen no entry yet, that is their latest join.
    """
    history: list[str] = []
    covered, is_theirs = 0, False
    for item in record.items():
        if isinstance(item, Comment):
            history.append("{" + meaning(item.text) + "}")
        elif not item.forced:
            history.append(meaning(spell(item)))
            # A forfeit is entered by somebody else, so nobody signs it as their own.
            is_theirs = deal.rank_of(item.seat) == rank and not item.is_forfeit
        if is_theirs:
            covered = len(history)
    if not covered:
        return join_statement(deal, rank)
    dealt = (deal.terms(), deal.keys, deal.commits, deal.secrets)
    return encoded("play", rank + 1, *dealt, history[:covered])


def public_key(private_key: str) -> str:
    return _private(private_key).public_key().public_bytes_raw().hex()


def sign(private_key: str, message: bytes) -> str:
    return _private(private_key).sign(message).hex()


def is_signed(key: str, message: bytes, signature: str) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(
            bytes.fromhex(signature), message
        )
    except (InvalidSignature, ValueError):
        return False
    return True


def _private(private_key: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(private_key))


def replay_sealed(parsed: ParsedRecord, piece: Piece) -> GameRecord:
    """`replay`, with the deal checked before the moves and the signatures after them."""
    try:
        deal = deal_in(parsed.header)
        _check_deal(deal, parsed.is_result_alone)
    except SealError as error:
        raise error.at(piece.place(parsed.seal_offset)) from None
    if parsed.items and isinstance(parsed.items[0], Comment) and deal.is_complete:
        raise SealError(Message("seal.unsigned-comment"), place=piece.place(next(parsed.offsets)))
    if parsed.items and not deal.is_complete and not _ends_the_deal(deal, parsed):
        raise SealError(Message("seal.unsigned-entry"), place=piece.place(next(parsed.offsets)))

    record = replay(parsed, piece)
    for rank, (key, signature) in enumerate(zip(deal.keys, deal.signatures, strict=True)):
        if not is_signed(key, statement(deal, record, rank), signature):
            raise SealError(
                Message("seal.bad-signature", name=deal.players[rank].name),
                place=piece.place(parsed.seal_offset),
            )
    return record


def _ends_the_deal(deal: Deal, parsed: ParsedRecord) -> bool:
    """Whether the entries are one of two players leaving: all that can happen before the roll."""
    leaving, *more = parsed.items
    if leaving is Word.RESIGN and parsed.version > 1:
        leaving = Departure(deal.players[0].name)
    if more or len(deal.players) != 2 or not isinstance(leaving, Departure):
        return False
    # A resignation must be signed, so it takes a key. An unknown name is for the rules to refuse.
    return leaving.is_forfeit or (deal.header.setup.seat_of(leaving.name) or 0) < len(deal.keys)


def _check_deal(deal: Deal, is_result_alone: bool) -> None:
    setup = deal.header.setup
    if not deal.header.id or setup.dice or not 1 <= deal.seal.dice <= setup.full_share:
        raise SealError(Message("seal.bad-terms", most=setup.full_share))
    for index, secret in enumerate(deal.secrets):
        rank = deal.revealer(index)
        if deal.commitment(deal.keys[rank], secret) != deal.commits[rank]:
            raise SealError(Message("seal.bad-secret", name=deal.players[rank].name))
    if not deal.is_complete and (setup.has_hands or setup.start):
        raise SealError(Message("seal.dice-too-early"))
    if deal.is_complete and not is_result_alone and deal.rolled() != setup:
        raise SealError(Message("seal.other-roll"))
