"""Column names that every part of the package shares."""

KCAL_PER_GRAM = {"fat_g": 9, "carbs_g": 4, "protein_g": 4}
KCAL_PER_GRAM_OF_ALCOHOL = 7
MACROS = tuple(KCAL_PER_GRAM)
NUTRIENTS = (
    "calories",
    *MACROS,
    "saturated_fat_g",
    "cholesterol_mg",
    "sodium_mg",
    "fiber_g",
    "sugar_g",
)
# Alcohol is read and stored wherever a source has it, but it is no feature of a food's vector.
STORED_NUTRIENTS = (*NUTRIENTS, "alcohol_g")
MACRO_RATIOS = ("fat_ratio", "carbs_ratio", "protein_ratio")
# Shares of energy, which add up to 1. `foods.energy` defines them.
RATIOS = (*MACRO_RATIOS, "alcohol_ratio")

LEVELS = ("food", "meal", "diet")
DAY_KEY = ("user_id", "date", "day")
MEAL_KEY = (*DAY_KEY, "meal", "occasion")
KEYS = {"food": ("food_id",), "meal": MEAL_KEY, "diet": ("user_id",)}
SLOTS = ("breakfast", "lunch", "dinner", "snack")

# Starts the id of a food that is known only by its name.
NAME_ID_PREFIX = "name:"
