"""Which foods are drinks, for the UK's traffic lights and nutrient profiling model.

An English phrase ends in what it names: "chocolate milk" is a drink, and "milk chocolate" is not.
"""

import polars as pl

from diet2vec_assets.foods.nutrient_score import per_100g


def _any_of(words: str) -> str:
    """A pattern for these words and their plurals. An underscore stands for a space."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', '[ -]?')})(?:e?s)?\b"


DRINK = _any_of("""
    drink beverage water seltzer tonic juice nectar smoothie cider punch
    (?:lemon|lime|orange|gator|power)ade cafe_con_leche
    (?:butter|soy|soya|almond|oat|rice|coconut)?milk milk_substitute (?:milk)?shake kefir lassi
    egg_nog horchata formula cocoa hot_chocolate coffee espresso latte cappuccino americano
    macchiato mocha frapp[a-zé]+ flat_white cold_brew tea chai matcha kombucha
    soda cola coke pepsi sprite fanta dr.?_pepper mountain_dew red_bull
    beer lager ale stout ipa wine champagne prosecco sake sangria liquor liqueur cocktail
    vodka gin rum whiske?y bourbon brandy tequila margarita martini mojito daiquiri colada
""")
# Foods that come in a drink's flavour, or are made with one: "Yogurt, whole milk".
FOOD = _any_of("""
    yogh?o?urt cheese ricotta cream creamer gelato sorbet sherbet ice pop bar dessert pudding
    custard gelatin cake cookie biscuit cracker bread candy cereal oatmeal porridge soup sauce gravy
    dressing vinegar (?:fruit|shrimp|prawn|seafood)_cocktail (?:lemon|lime)_juice baking_soda
""")
# These may follow the noun: "coffee black", "Coke Zero 330 ml".
DETAIL = _any_of(r"""
    black white red green plain original regular classic diet light lite zero decaf(?:feinated)?
    (?:un)?sweet(?:ened)? flavou?red blend whole skim(?:med)? semi (?:low|non|reduced|full)_fat
    (?:fat|sugar)_free hot cold iced sport energy small medium large tall grande venti
    cup glass mug can bottle pint shot fl oz ml \d[\d.]*[a-z]*
""")
PHRASE_END = rf"(?:\W|{DETAIL})*?(?:,|$)"
SERVED_WITH = r"\b(?:with|without|w/|as|in|on|over|from|for|no|(?:and|&) milk)(?:\s[^,]*|$)"
NOT_READY = _any_of("not_reconstituted unprepared undiluted condensed evaporated")
TO_BE_MADE_UP = _any_of("powder powdered mix concentrate") + PHRASE_END
MADE_UP = r"\b(?:made|prepared|added|reconstituted)\b"
MOST_PER_100G = {"fat_g": 12, "protein_g": 12, "carbs_g": 35, "sugar_g": 35, "fiber_g": 4}


def _plain(column: str) -> pl.Expr:
    """In lower case, with a comma for every kind of break."""
    return pl.col(column).str.to_lowercase().str.replace_all(r"[();:]|\s[-\u2013]\s", ",")


def _lists_only_drinks(category: pl.Expr) -> pl.Expr:
    """ "Coffee and tea" does, and "Fruits and fruit juices" does not."""
    listed = category.str.replace_all(r"\b(?:and|or)\b|[&/]", ",")
    others = listed.str.replace_all(rf"[^,]*{DRINK}{PHRASE_END}|{DETAIL}", "")
    return listed.str.contains(DRINK) & ~others.str.contains(r"\w")


def is_drink() -> pl.Expr:
    """By `food_name` or `category`, unless it is a powder or too rich to pour. Never null."""
    name = _plain("food_name").str.replace_all(SERVED_WITH, "")
    # The first phrase that ends in a food or a drink decides.
    named = name.str.extract(rf"(?:{FOOD}|({DRINK})){PHRASE_END}").is_not_null()
    ruled_out = pl.any_horizontal(
        name.str.contains(NOT_READY),
        name.str.contains(TO_BE_MADE_UP) & ~name.str.contains(MADE_UP),
        *(per_100g(nutrient) > most for nutrient, most in MOST_PER_100G.items()),
    )
    called_so = named | _lists_only_drinks(_plain("category"))
    return (called_so.fill_null(False) & ~ruled_out.fill_null(False)).alias("drink")


def is_pure_juice() -> pl.Expr:
    """Of foods that `drink` marks. A juice drink, nectar or cocktail is mostly something else."""
    name = _plain("food_name")
    mixed = name.str.contains(_any_of("drink beverage nectar cocktail punch sweetened sugar clam"))
    return (pl.col("drink") & name.str.contains(rf"\bjuice{PHRASE_END}") & ~mixed).fill_null(False)
