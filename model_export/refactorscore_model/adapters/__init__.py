"""SmellDetector's LoRA adapters: their data, training and figures, and the process that serves them."""

import warnings

# optimum holds transformers at this release, so a user can do nothing about the warning.
warnings.filterwarnings("ignore", "Support for Transformers <", FutureWarning)
