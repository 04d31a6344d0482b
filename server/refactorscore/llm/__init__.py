"""SmellDetector's pipeline. A model only ever proposes; `refactor` decides what is safe."""
