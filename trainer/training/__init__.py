"""Training by recipe. Start at `by_recipe.train`."""
