# shellcheck shell=bash
# The same steps as plain Python, which read this folder's requirements.
# shellcheck source=languages/python/recipe.sh
source "$RECIPE/../python/recipe.sh"
