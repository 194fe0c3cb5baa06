title: Stability, Generalization and Privacy
author: the Stability, Generalization and Privacy project
copyright: "2026"
exclude_patterns: [".*", _build, benchmarks, course, docs, exercises, lecturelib, tests]
bibtex_bibfiles: [chapters/references.bib]

execute:
  execute_notebooks: cache
  timeout: 600
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath]

launch_buttons:
  binderhub_url: ""

sphinx:
  recursive_update: true
  extra_extensions: [sphinx_proof, sphinx_exercise, sphinx.ext.autodoc, sphinx.ext.napoleon, lecturelib.course.site]
  config:
    nitpicky: true
    nb_execution_raise_on_error: true
    nb_merge_streams: true
    # Sliders are plain images and a small script, so no widget manager is fetched.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides: [[html, application/vnd.jupyter.widget-view+json, null]]
    # The library reference. Types in docstrings are prose, not links.
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_default_options: { members: true }
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    default_role: literal
    nitpick_ignore_regex: [["py:.*", ".*"]]
    toc_object_entries_show_parents: hide
    add_module_names: false
    html_domain_indices: false
    bibtex_default_style: plain
    math_numfig: true
    mathjax3_config:
      options: { enableMenu: false }
    html_context: { default_mode: auto }
    html_theme_options: { navbar_persistent: [] }
    # Summaries are fetched, which a browser forbids under file://.
    html_show_search_summary: false
