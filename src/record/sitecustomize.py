"""Python runs this at start-up, because `snapviz record` puts its folder first in PYTHONPATH.

Every Python under the command gets here, a cluster's Python 2 scripts too, so the syntax is theirs.
"""

import os
import sys

if sys.version_info >= (3, 8):  # noqa: UP036
    import _snapviz_recorder

    _snapviz_recorder.wait_for_torch()

# Step aside, and import the sitecustomize that this one hides.
_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [_entry for _entry in sys.path if _entry != _folder]
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError as _error:
    if "sitecustomize" not in str(getattr(_error, "name", _error)):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
