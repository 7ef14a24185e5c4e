"""The one error that users are meant to see."""


class Refusal(Exception):
    """A request that cannot be met, in words that name the cause.

    `place` names a file, line or value. It may identify a person, so it is shown in the
    terminal and kept out of Dagster's logs.
    """

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


def unknown_user(user: str | int) -> Refusal:
    """It suggests no id, since that would name another person."""
    return Refusal("There is no such user. Check the id's spelling: 007 is not 7.", str(user))
