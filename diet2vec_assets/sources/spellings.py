"""How people head each column, and the units that they give it in.

Spellings are `simplified`, and run from the most to the least certain.
"""

from collections.abc import Mapping

KJ_PER_KCAL = 4.184
SODIUM_MG_PER_SALT_G = 400
KG_PER_POUND = 0.45359237

Units = Mapping[str, float]  # what turns each unit into the plain one


def _units(spelled: Mapping[str, float]) -> dict[str, float]:
    return {unit: factor for units, factor in spelled.items() for unit in units.split()}


_GRAM = "g gm gr grm gram grams gramme grammes"
GRAMS = _units({_GRAM: 1, "mg": 1e-3, "mcg ug": 1e-6})
MILLIGRAMS = {unit: 1000 * grams for unit, grams in GRAMS.items()}
SALT = {unit: SODIUM_MG_PER_SALT_G * grams for unit, grams in GRAMS.items()}
ENERGY = _units(
    {
        "kcal kcals cal cals calories kilocalories": 1,
        "kj kilojoule kilojoules": 1 / KJ_PER_KCAL,
        "mj": 1000 / KJ_PER_KCAL,
    }
)
PORTION = _units(
    {
        f"{_GRAM} gml ml mlt milliliter milliliters millilitre millilitres": 1,
        "kg kilogram kilograms l liter liters litre litres": 1000,
        "oz ounce ounces": 28.349523125,
        "lb lbs pound pounds": 1000 * KG_PER_POUND,
    }
)
SERVINGS = _units({"serving servings portion portions": 1})
BODY = _units({"kg": 1, "lb lbs pounds": KG_PER_POUND, "st stone": 14 * KG_PER_POUND})

# A plain name, its spellings, and the units that may follow them. "" is no unit at all.
LABELS: list[tuple[str, str, Units]] = [
    ("user_id", "userid user participantid participant personid subjectid clientid", {"": 1}),
    (
        "date",
        "date logdate entrydate datetime timestamp loggedat intakedate recalldate diarydate",
        {"": 1},
    ),
    ("day", "day daynumber recallday", {"": 1}),
    ("meal", "meal mealname mealtype", {"": 1}),
    ("occasion", "occasion eatingoccasion occno", {"": 1}),
    ("time", "time mealtime timeofday", {"": 1}),
    ("food_id", "foodid foodcode ndbno ndbnumber publicfoodkey fdcid", {"": 1}),
    (
        "food_name",
        "foodname food fooddescription fooditem item name description foods fooditems fooddesc "
        "mainfooddescription loggedfood productname itemname dishname dish longdesc shrtdesc "
        "descrip",
        {"": 1},
    ),
    ("category", "category foodcategory foodgroup", {"": 1}),
    ("servings", "servings numberofservings", {"": 1}),
    ("grams", "grams foodamt", {"": 1, "g": 1}),
    ("serving_g", "serving servingsize servingweight", PORTION),
    ("weight_kg", "weight bodyweight", BODY),
    ("grams", "weight amount portion quantity portionsize", PORTION),
    # These have their unit in each cell, or in a column of units.
    ("quantity", "quantity amount qty", {"": 1}),
    ("unit", "unit units uom measure measureunit unitofmeasure", {"": 1}),
    ("serving_size", "servingsize serving", {"": 1}),
    ("serving_unit", "servingunit servingsizeunit", {"": 1}),
]

# A plain name, its spellings, its units, and the unit of a header that states none.
NUTRIENT_LABELS: list[tuple[str, str, Units, str]] = [
    (
        "calories",
        "calories energy kcal calorie kcals cals kilocalories energ enerc enercc caloricvalue "
        "energywithdietaryfibre energywithoutdietaryfibre energie énergie energia energía kalorien",
        ENERGY,
        "kcal",
    ),
    ("calories", "kj kilojoules enercj", ENERGY, "kj"),
    (
        "fat_g",
        "fat fats lipid lipids lipidfat fattotallipid tfat fatce fett lipides grasas",
        GRAMS,
        "g",
    ),
    (
        "carbs_g",
        "carbs carbohydrate carbohydrates carb carbohydrt cho chocdf kohlenhydrate glucides "
        "carbohidratos",
        GRAMS,
        "g",
    ),
    ("protein_g", "protein proteins prot procnt eiweiss protéines proteínas", GRAMS, "g"),
    (
        "saturated_fat_g",
        "saturatedfat saturatedfats saturates saturated satfat fatsaturated fatsat satd sat "
        "sfat sfa fatsaturatedfat gesättigtefettsäuren agsaturés",
        GRAMS,
        "g",
    ),
    ("cholesterol_mg", "cholesterol cholestrl chole chol chorl cholestérol", MILLIGRAMS, "mg"),
    ("sodium_mg", "sodium sodiumna sodi sod na natrium sodio", MILLIGRAMS, "mg"),
    ("sodium_mg", "salt salz", SALT, "g"),
    (
        "fiber_g",
        "fiber fibre fibers fibres fibe fibt fibtg fibresalimentaires ballaststoffe fibra",
        GRAMS,
        "g",
    ),
    ("sugar_g", "sugar sugars sugr zucker sucres azúcares", GRAMS, "g"),
    ("alcohol_g", "alcohol alcoholethyl ethanol alc alkohol alcool", GRAMS, "g"),
    (
        "available_carbs_g",
        "availablecarbohydrate availablecarbohydrates availablecarbs carbohydrateavailable "
        "choavl choavldf",
        GRAMS,
        "g",
    ),
]
# What may stand around a nutrient's name and leave it the same nutrient.
ASIDES = (
    "total tot td dietary crude ofwhich davon dont value content amount peritem equated "
    "bydifference aoac nlea fattyacids fa fd withsugaralcohol withsugaralcohols "
    "withoutsugaralcohol withoutsugaralcohols"
)

# For headers that none of the above fits. These are searched for in a header's `words`.
RESEMBLES = {
    "calories": r"kcal|kj\b|[ck]alori|energ|\bcals?\b|joule",
    "saturated_fat_g": r"satur|\bsatd?\b|satfat|sfat\b|\bsfa\b",
    "sugar_g": r"sugar|sugr\b",
    "fiber_g": r"fib(er|re|e)s?\b|\bnsp\b",
    "cholesterol_mg": r"cholest|chole?\b",
    "sodium_mg": r"sodi(um)?\b|\bsalt\b",
    "fat_g": r"fats?\b|lipid",
    "carbs_g": r"carbs?\b|carbo\b|carbohy",
    "protein_g": r"protein|prot\b",
    "alcohol_g": r"\balcohol\b.*\b(g|grams?)\b",
}
# These make it something else: a part of the nutrient, a share, a goal, or a fact about a person.
ANOTHER_MEASURE = (
    r"%|percent|unsat|monosat|polysat|soluble|omega|phytosterol|sugar alcohol|100 g (fa|fatty)"
    r"|(fat|carbs?|protein|alcohol) (k?cals?|calories)$|^(k?cals?|calories) (fat|carbs?|protein)$"
    r"|\b(pct|ratio|dv|pdv|daily|goal|target|burn\w*|remaining|from|add|added|free|net|trans|mono"
    r"|poly|solid|animal|plant|other|level|score|rating|flag|id|code|factor|density|body|blood|hdl"
    r"|ldl|low|high|source|prepared)\b"
)
ABOUT_EXERCISE = r"exercis|workout|activit|\b(minutes|duration|steps)\b"
ABOUT_A_PERSON = r"user|person|subject|participant|patient|respondent|client|member|study id|seqn"
ABOUT_A_DAY = r"^(?!.*(creat|modif|updat|publi|added)).*(\bdate|date\b|\bday\b|recall|\btime)"
