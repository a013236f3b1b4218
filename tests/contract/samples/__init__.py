"""For each task, a module named as its folder, which holds:

- `rows(texts)`: a small table of materials, header first, made from 24 different texts. It has a
  column `Topic`, the researcher's own, whose cells are all "t" and a number.
- `choose(trial, chance)`: a valid `choice` for a trial of the annotator API.
- `CLICKS`: CSS selectors which, clicked in turn, answer the trial that a browser shows.
- optionally `OPTIONS`, for `Study.options`, and `OVERLAP`.
"""
