"""What the hierarchy's builds tell the assets below them, beside their tables."""

from pydantic import Field

from diet2vec_assets.store.builds import Facts, KeyFacts


class InputFacts(KeyFacts):
    formats: list[str]
    reasons: dict[str, dict[str, int]]  # for each action of the audit, the rows for each reason


class DiaryFileFacts(Facts):
    sources: list[str]  # a hash of each diary file's path


class FoodFacts(KeyFacts):
    numbers: int  # every food's number is below this
    nutrients: list[str]  # those that any food has
    servings: str  # changes when stored meals no longer hold
    food_set: str = Field(alias="catalogue")  # changes when the models learned from other foods
    private_names: bool = False  # so few people typed the names that they must stay out of logs


class CentroidFacts(Facts):
    far: float  # the squared distance from its centroid past which an item is far from its word
    variance: float
    items: int
    last_id: int


class AtTraining(Facts):
    model: str
    items: int
    far: int


class WordFacts(Facts):
    words: int
    at_training: AtTraining  # the counts by which drift is judged


class DietFacts(Facts):
    meal_words: int
