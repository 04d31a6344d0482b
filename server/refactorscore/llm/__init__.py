"""SmellDetector's pipeline. A model only ever proposes; `refactor` decides what is safe.

`pipeline` puts `prompts` about a `subject` to a `backend`: an HTTP `endpoint`, or the `local` model in its
`worker` process. `answers` reads the reply and `judging` weighs it. A plan goes to the engine (`plans`).
Rewritten code is traced back to plans (`mapping`), or else checked (`rewrite_checks`) and marked unverified.
"""
