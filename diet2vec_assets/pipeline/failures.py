"""An error as Dagster may show it: with no personal data, and with remedies for the launchpad."""

import re
import shlex
import traceback

import dagster as dg

from diet2vec_assets.errors import Refusal
from diet2vec_assets.settings import Settings

OTHER_FLAGS = {
    "run --retrain": "retrain: true",
    "--words auto auto auto": "food_words, meal_words and diet_words: null",
    "diet2vec healthiness --vectors": "vectors_path:",
}
FIND_IT = "Its file or value is named in the terminal of `diet2vec ui`, and by `diet2vec run`."


def as_failure(error: Exception) -> dg.Failure:
    """An error's own message may quote a diary, so Dagster gets its cause or only its kind."""
    if isinstance(error, Refusal):
        cause = in_launchpad_terms(error.cause)
        return dg.Failure(f"{cause} {FIND_IT}" if error.place else cause, allow_retries=False)
    reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return dg.Failure(
        f"{type(error).__name__}{reason}. `diet2vec run` logs the whole error.",
        metadata={"where": "".join(traceback.format_tb(error.__traceback__))},
    )


def in_launchpad_terms(text: str) -> str:
    """Such as `date_order: day-first` for `--date-order day-first`."""

    def column(found: re.Match[str]) -> str:
        name, _, header = shlex.split(found[1])[0].rpartition("=")
        return f"columns: {{{name!r}: {header!r}}}"

    def setting(found: re.Match[str]) -> str:
        name, value = found[1].replace("-", "_"), found[2] or ""
        if name not in Settings.model_fields:
            return found[0]
        is_null = value == " auto" and Settings.model_fields[name].default is None
        return f"{name}:{' null' if is_null else value}"

    for flag, key in OTHER_FLAGS.items():
        text = text.replace(flag, key)
    text = re.sub(r"""--column ((?:'[^']*'|"'")+|[^\s`'"]+=[^\s`'"]*)""", column, text)
    return re.sub(r"--([a-z][a-z-]*)( auto)?", setting, text)
