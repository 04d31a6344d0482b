"""SmellDetector's LoRA adapters.

`data` writes `records` from MLCQ, the `oracle` and `mined` commits, with `labelling` by our rules. `training`
and `evaluation` read them, and run the model through the code that serves it, `refactorscore.llm.worker`.
"""

import warnings

# optimum holds transformers at this release, so a user can do nothing about the warning.
warnings.filterwarnings("ignore", "Support for Transformers <", FutureWarning)
