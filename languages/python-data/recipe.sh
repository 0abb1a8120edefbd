# shellcheck shell=bash
# The same steps as plain Python, which read this folder's requirements.
# LightGBM's wheel expects the system to have OpenMP.
SYSTEM_LIBRARIES=(libgomp1)
# shellcheck source=languages/python/recipe.sh
source "$RECIPE/../python/recipe.sh"

# Not a sample, since all that a sample reads is read ahead whenever the bundle is mounted.
step "Checking the libraries"
inside python3 -c 'import bs4, cryptography.fernet, cv2, django.db.models, flask, gmpy2, lightgbm, lxml.etree
import networkx, nltk, numba, openpyxl, PIL.Image, requests, seaborn, sortedcontainers, statsmodels.api, xgboost'
