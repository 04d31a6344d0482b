"""Code smells. Each file in `rules` declares one `rule.Rule`, and `registry` collects them.

`detect.find_smells` runs them and returns each `finding`. A rule sees a function as a `body`, a class as in
`classes`, or a whole `file`, whose `type_lookup` leads to other classes. `copies`, `roles` and `fitted` hold
measures that rules share.
"""
