"""Whether a name is that of an alcoholic drink. The lists are model-written, and mostly English."""

import polars as pl

DRINKS = (
    r"\b(beers?|lagers?|ales?|stout|ipa|pilsner|porter|shandy|cider|mead|bier|bi[eè]re|birra"
    r"|cerveza|budweiser|bud light|coors|miller lite|michelob|heineken|guinness|stella artois"
    r"|wines?|prosecco|champagne|cava|sake|soju|sangria|sherry|vermouth|merlot|chardonnay|pinot"
    r"|cabernet|sauvignon|riesling|shiraz|malbec|zinfandel|moscato|wein|rotwein|vin|vino|vinho"
    r"|[vw]odka|gin|rum|whiske?y|bourbon|scotch|brandy|cognac|tequila|mezcal|schnapps|ouzo|grappa"
    r"|liqueur|liquor|cordial|amaretto|baileys|kahlua|aperol|campari|bacardi|smirnoff|jameson"
    r"|jack daniel'?s|margaritas?|martinis?|mojitos?|daiquiris?|colada|cocktails?|mimosas?|negroni"
    r"|bloody mary|screwdriver|mai tai|(white|black) russian|tom collins|gimlet|moscow mule"
    r"|julep|high ?ball|mixed drinks?|hot toddy|caipirinha|bellini"
    r"|long island iced tea|irish coffee|white claw|alcoholic|hard (seltzer|lemonade))\b"
    r"|^(manhattan|old fashioned|cosmopolitan|alcohol)$"
)
SOFT = r"root beer|ginger (ale|beer)|vinegar|(fruit|juice|shrimp).* cocktail|cocktail sauce"
# These only borrow a drink's name.
BORROWED = (
    r"\b(non-? ?alcoholic|alcohol[- ]free|virgin|mix(es|er)?|apple cider|prawn|shrimp|chicken|beef"
    r"|pork|steak|fish|cod|ham|salami|sausages?|brats?|bratwursts?|eggs?|coq|pizza|pasta|penne"
    r"|sauce|glazed?|marinade|dressing|vinaigrette|mustard|broth|soup|beans|batter(ed)?|bread"
    r"|cheese|cheddar|cakes?|cookies?|biscuits?|balls?|raisin|ice cream|yogh?urt|smoothie|gums?"
    r"|candy|chocolates|cherries|truffles?|(pea)?nuts|pecans?|olives|onions|pancakes?|bonnet"
    r"|vinegar|salt|seasoning|rub|salsa|ketchup|syrup|flavou?ring|sauerkraut|pickles?|birch)\b"
)


def mentions_alcohol(name: pl.Expr) -> pl.Expr:
    """A drink, or a dish that may be made with one. "Ginger ale" is neither."""
    found = pl.when(name.str.contains(f"(?i){DRINKS}")).then(name)
    return found.str.replace_all(f"(?i){SOFT}", "").str.contains(f"(?i){DRINKS}").fill_null(False)


def names_a_drink(name: pl.Expr) -> pl.Expr:
    """True for "Whiskey and ginger ale", but not for "Ginger ale" or "Whiskey sauce"."""
    found = pl.when(mentions_alcohol(name)).then(name)
    return ~found.str.contains(f"(?i){BORROWED}").fill_null(True)
