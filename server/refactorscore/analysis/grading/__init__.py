"""The one owner of grades. Everything that shows a grade gets it from here.

`measures` counts what is in a function, and the model adds how much of it is likely to be extracted.
`formula` turns those into points, `file_grades` does that for all the functions and classes of a file,
and `grade` combines files into folders and projects. `advice` finds the step that would gain most.
`lengths` says what each statement weighs, and `parts` sums that over any part of a function.
"""
