"""One module a format. Each looks at a sheet's columns and, if they are its own, describes them.

`recognise(sheet, sheets, settings)` returns the sheet's sources, or None if the sheet is not in
that format. `sheets` is everything that was given, for formats that span several files.
"""

from diet2vec_assets.sources.formats import plain

# The plain layout takes almost anything, so it comes last.
FORMATS = [plain.recognise]
