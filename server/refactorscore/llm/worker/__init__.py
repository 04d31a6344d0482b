"""The local LLM's own process, and the only part of this package that imports PyTorch.

`llm.local` starts it and never imports it. `__main__` answers requests with the model in `causal`.
"""

import warnings

# optimum holds transformers at this release, so a user can do nothing about the warning.
warnings.filterwarnings("ignore", "Support for Transformers <", FutureWarning)
