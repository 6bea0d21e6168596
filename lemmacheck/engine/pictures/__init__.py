"""The pictures of an HTML report: `svg` has the shapes and axes, and each other module one kind's pictures.

They are written as SVG text. A plotting library would take longer to import than most runs take, and its
text would not follow the page's light or dark theme.
"""
