"""The two ways in which a proof is not accepted."""


class Refused(Exception):
    """The proof is malformed or invalid."""


class CannotRun(Exception):
    """There is no verdict: the proof is of an unknown sort, or another input is unusable."""


def require(holds: bool, cause: str) -> None:
    """Every check of a proof goes through here."""
    if not holds:
        raise Refused(cause)
