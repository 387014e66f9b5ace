"""The key that a daemon and its clients share, written as 64 hexadecimal digits."""

import re
import secrets

KEY_BYTES = 32
MAX_KEY_FILE_BYTES = 4096


def generate_key() -> str:
    return secrets.token_hex(KEY_BYTES)


def parse_key(text: str) -> bytes:
    """Raises ValueError with the cause, which never quotes the text: it may be nearly the key."""
    digits = text.removeprefix("\N{BYTE ORDER MARK}").strip()
    if not re.fullmatch("[0-9a-fA-F]*", digits) or len(digits) != 2 * KEY_BYTES:
        raise ValueError(
            f"a key is {2 * KEY_BYTES} hexadecimal digits. Make one with `inputd keygen`"
        )
    return bytes.fromhex(digits)


def parse_key_file(data: bytes) -> bytes:
    """Without its zeros and its byte order mark, a key is ASCII in every encoding of Unicode."""
    if len(data) > MAX_KEY_FILE_BYTES:
        raise ValueError(f"a key file is at most {MAX_KEY_FILE_BYTES:,} bytes")
    return parse_key(data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1"))
