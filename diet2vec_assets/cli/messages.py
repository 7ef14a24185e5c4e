import argparse
import shlex
import textwrap

import diet2vec_assets as diet2vec
from diet2vec_assets.cli.flags import add_settings, setting_changes
from diet2vec_assets.cli.output import command, print_json, say, show
from diet2vec_assets.outcomes.templates import RISKS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("users", nargs="*", metavar="USER", help="default: everyone")
    parser.add_argument("--risk", choices=RISKS, help="only people at this churn risk")
    parser.add_argument("--diet-word", type=int, metavar="N", help="only people with this word")
    parser.add_argument(
        "--examples", action="store_true", help="only one message for each diet word and risk"
    )
    parser.add_argument(
        "--write-templates", metavar="FILE", help="copy the built-in templates there, to edit"
    )
    add_settings(parser, "message_templates")


def main(options: argparse.Namespace) -> None:
    if path := options.write_templates:
        diet2vec.write_templates(path)
        use = command(f"messages --message-templates {shlex.quote(path)}", options.home)
        show(options, {"written": path}, f"Edit {path}, then use it with: {use}")
        return
    only = {"risk": options.risk, "diet_word": options.diet_word}
    rows = diet2vec.support_messages(
        options.home, options.users or None, **only, **setting_changes(options)
    )
    if options.examples:
        rows = rows.unique(["diet_word", "risk"], keep="first", maintain_order=True)
        rows = rows.sort("diet_word", nulls_last=True, maintain_order=True)
    if reason := diet2vec.why_no_churn_risk(options.home):
        say(f"Churn risk is unknown. {reason}", aside=True)
    if options.json:
        print_json(rows.to_dicts())
        return
    for row in rows.iter_rows(named=True):
        chance = "" if row["churn_risk"] is None else f" ({row['churn_risk']:.0%})"
        diet = f"diet {row['diet_word']}, {row['diet_name']}" if row["diet_name"] else "no diet"
        say(f"{row['user_id']} | risk {row['risk']}{chance} | {diet}")
        say(textwrap.indent(textwrap.fill(row["message"], 96), "  "), "")
    if rows.is_empty():
        say("Nobody matches.")
