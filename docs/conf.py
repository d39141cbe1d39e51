"""Sphinx's settings, for `make docs`. The site needs no network, to build or to read."""

from importlib import metadata

project = "hawkes-study"
release = metadata.version(project)

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3  # the same anchors as on GitHub, so that one link serves both
smartquotes = False  # which would turn --option into a dash

default_role = "code"  # in docstrings, `name` is code as it is in Markdown
highlight_language = "none"  # many of their blocks are formulas
autodoc_default_options = {"members": True, "show-inheritance": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings say what each argument is, more plainly than its type
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_copy_source = False
