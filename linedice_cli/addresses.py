"""When two mail addresses are the same."""

from functools import lru_cache

_GMAIL = ("gmail.com", "googlemail.com")
_ICLOUD = ("icloud.com", "me.com", "mac.com")


@lru_cache(maxsize=1 << 14)
def address_key(address: str) -> str:
    """The form in which addresses are compared and remembered. It is not for sending to."""
    local, at, domain = address.strip().rpartition("@")
    local, domain = local.casefold(), ascii_domain(domain) or domain.casefold()
    if domain in _GMAIL:
        local, domain = local.replace(".", ""), _GMAIL[0]
    return local + at + (_ICLOUD[0] if domain in _ICLOUD else domain)


def untagged(address: str) -> str:
    """Its key without a `+tag`, which counts only where no address is an exact match."""
    local, at, domain = address_key(address).rpartition("@")
    return (local.partition("+")[0] or local) + at + domain


def same_address(first: str | None, second: str | None) -> bool:
    return bool(first and second and address_key(first) == address_key(second))


def ascii_domain(domain: str) -> str | None:
    """By IDNA 2008: Python's own codec would make `straße` into `strasse`, another domain."""
    if domain.isascii():
        return domain.lower()
    import idna

    try:
        return idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return None
