"""The stored runs on choosing what to label. The scorecard judges no claim by them."""

from functools import partial

from cotrain.claims.runs import Run, on_web_pages
from cotrain.experiments import co_testing, positive_only

_ask = partial(on_web_pages, co_testing.run)

CO_TESTING = Run("co-testing", _ask, 40, ("webkb",), partial(_ask, range(1), budgets=(4, 8)))
POSITIVE_ONLY = Run("positive-only", partial(on_web_pages, positive_only.run), 40, ("webkb",))
RUNS = [CO_TESTING, POSITIVE_ONLY]
