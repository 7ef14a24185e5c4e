import pytest
from hypothesis import given
from hypothesis import strategies as st

from diet2vec_assets.errors import Refusal
from diet2vec_assets.outcomes.templates import BUILT_IN, RISKS, Templates, read_templates

LAYERED = Templates.parse(
    """
    opening = "everyone"
    closing = "bye"
    high.opening = "high"
    lapsed.closing = ""
    [diet.3]
    opening = ["three, {fiber_g}"]
    high.opening = "three high, {days_logged}"
    """
)


@pytest.mark.parametrize(
    ("word", "risk", "facts", "message"),
    [
        (3, "high", {"days_logged": 1, "fiber_g": 20.4}, "three high, 1 day bye"),
        (3, "high", {"days_logged": 1200}, "three high, 1,200 days bye"),
        (3, "high", {"fiber_g": 20.4}, "three, 20 g bye"),
        (3, "high", {"fiber_g": None}, "high bye"),
        (4, "low", {"fiber_g": 20.4}, "everyone bye"),
        (None, "lapsed", {}, "everyone"),
    ],
)
def test_the_most_specific_sentence_with_known_facts_is_used(word, risk, facts, message):
    assert LAYERED.message(word, risk, facts) == message


@given(st.text("{}\\1gcalories<>%s", min_size=1, max_size=30) | st.just("{calories}"))
def test_a_food_name_stays_text(name):
    templates = Templates.parse('diary = "[{favourite_food}]"')
    assert templates.message(1, "low", {"favourite_food": name, "calories": 5}) == f"[{name}]"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('diary = "{favorite_food}"', "Did you mean {favourite_food}"),
        ('diary = "{calories.__class__}"', "unknown placeholder"),
        ('diary = "{calories:>999999}"', "unknown placeholder"),
        ('diary = "{}"', "unknown placeholder"),
        ('diary = "{calories"', "brace is unmatched"),
        ("diary = 3", "must be a sentence"),
        ('[hihg]\ndiary = "x"', "key 'hihg'"),
        ('[high.low]\ndiary = "x"', "key 'low'"),
        ('high = "x"', "must be a section"),
        ('[diet.vegan]\ndiary = "x"', "by its number"),
        ("diary = ", "not valid TOML"),
        ('diary = "{calories}"', "with no message"),
    ],
)
def test_a_faulty_template_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal) as refusal:
        Templates.parse(text).message(1, "low", {})
    assert cause in str(refusal.value)


def test_the_built_in_templates_differ_by_risk_and_need_no_facts():
    templates = read_templates(BUILT_IN)
    messages = {templates.message(None, risk, {}) for risk in RISKS}
    assert len(messages) == len(RISKS)
    assert not any("{" in message or "None" in message for message in messages)
