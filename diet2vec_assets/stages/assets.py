"""The hierarchy's assets, in an order in which they can be built."""

from diet2vec_assets.stages.centroids import diet_centroids, food_centroids, meal_centroids
from diet2vec_assets.stages.diet_vectors import diet_encoder, diet_vectors
from diet2vec_assets.stages.diet_words import diet_words
from diet2vec_assets.stages.diets import diets
from diet2vec_assets.stages.entries import entries
from diet2vec_assets.stages.food_vectors import food_encoder, food_vectors
from diet2vec_assets.stages.food_words import food_words
from diet2vec_assets.stages.foods import foods
from diet2vec_assets.stages.meal_vectors import meal_encoder, meal_vectors
from diet2vec_assets.stages.meal_words import meal_words
from diet2vec_assets.stages.meals import meals
from diet2vec_assets.stages.side_tables import food_tables, weights
from diet2vec_assets.stages.users import users

INPUTS = [entries, food_tables, users, weights]
HIERARCHY = [
    *(*INPUTS, foods, meals),
    *(food_encoder, food_vectors, food_centroids, food_words),
    *(meal_encoder, meal_vectors, meal_centroids, meal_words),
    *(diets, diet_encoder, diet_vectors, diet_centroids, diet_words),
]
