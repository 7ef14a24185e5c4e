"""What the diaries of phone apps have in common."""

from diet2vec_assets.sources.columns import Column, recognise
from diet2vec_assets.sources.exports import person
from diet2vec_assets.sources.sheet import Sheet
from diet2vec_assets.sources.source import Given


def owner(sheet: Sheet, given: Given) -> tuple[dict[str, Column], dict[str, str]]:
    """The column of ids, if someone has added one. Otherwise, the id of the file's one person."""
    if found := recognise(sheet.header, given.settings.columns).get("user_id"):
        return {"user_id": found}, {}
    return {}, {"user_id": person(sheet.file)}
