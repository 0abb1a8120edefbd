// What comes before a kata. Precompiled, the whole library costs less than <random> alone would.
#include <bits/stdc++.h>

#include "lean.h"
