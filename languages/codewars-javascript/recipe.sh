# shellcheck shell=bash
# shellcheck source=languages/codewars-lib.sh
source "$(dirname "$0")/codewars-lib.sh"

# The same steps as plain Node.js, which read this folder's package.json.
# shellcheck source=languages/nodejs/recipe.sh
source "$RECIPE/../nodejs/recipe.sh"
supervisor
