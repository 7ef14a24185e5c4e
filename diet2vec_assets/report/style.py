"""The colours and wording that the pages and their charts share."""

from diet2vec_assets.layout import STORED_NUTRIENTS

# Amber, teal, rose, indigo, sky: they differ in lightness too, for colour-blind readers.
COLOURS = ("#e9a227", "#17998a", "#c93a62", "#5661b3", "#7cc0e8")
GREY, INK, MUTED, RULE = "#b4b9c1", "#1d2433", "#5b6474", "#e3e5ea"
SHARE_COLOURS = {
    "fat": COLOURS[0],
    "carbs": COLOURS[1],
    "protein": COLOURS[2],
    "alcohol": "#96683c",
}
VERDICT_COLOURS = {"stable": COLOURS[1], "doubtful": COLOURS[0], "unstable": COLOURS[2]}
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', Arial, sans-serif"


def _label_and_unit(nutrient: str) -> tuple[str, str]:
    if nutrient == "calories":
        return "energy", "kcal"
    name, _, unit = nutrient.rpartition("_")
    return name.replace("_", " "), unit


NUTRIENT_LABELS = {name: _label_and_unit(name) for name in STORED_NUTRIENTS}
