"""Column names that every part of the package shares."""

KCAL_PER_GRAM = {"fat_g": 9, "carbs_g": 4, "protein_g": 4}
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
MACRO_RATIOS = ("fat_ratio", "carbs_ratio", "protein_ratio")

LEVELS = ("food", "meal", "diet")
MEAL_KEY = ("user_id", "date", "day", "meal", "occasion")

# Starts the id of a food that is known only by its name.
NAME_ID_PREFIX = "name:"
