site_name: consonant
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer]
exclude_docs: |
  *.py
  __pycache__/
extra_css: [style.css]
hooks: [docs/hooks.py]
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: true }
            docstring_section_style: list
            extensions: [docs/docstrings.py]
            filters:
              - "!^_"
              # What the packages call on each other, and users do not.
              - "!^(categories_for|check_options|describe|for_rows|get_metadata_routing|named_numbers|on_labels|on_line|point_prediction|score_input|unfitted_conformal)$"
            heading_level: 3
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
nav:
  - Getting started: index.md
  - Guides:
      - Which guarantee do I need?: guides/which-guarantee.md
      - Intervals around my LightGBM model: guides/intervals.md
      - Limits and counts: guides/limits.md
      - Another scale: guides/another-scale.md
      - Label sets around my classifier: guides/label-sets.md
      - How likely is it?: guides/probabilities.md
      - Bounds and distributions: guides/distributions.md
      - Decisions: guides/decisions.md
      - Several targets: guides/several-targets.md
      - A spreadsheet: guides/spreadsheet.md
      - Forecasting: guides/forecasting.md
      - Later rows: guides/later-rows.md
      - Categories and groups: guides/groups.md
      - A shortlist with few duds: guides/selection.md
      - Keeping an error rate: guides/error-rates.md
      - Find outliers: guides/outliers.md
  - After fitting:
      - Checking and tuning: guides/checking.md
      - A report to pass on: guides/report.md
      - Serving a model: guides/serving.md
      - Rows unlike the old: guides/unlike-rows.md
      - Is the model still right?: guides/monitoring.md
      - Recalibrating: guides/recalibrating.md
  - Topics:
      - Reading a contour: contours.md
      - Choosing a method: methods.md
      - Scores: scores.md
      - Your own model: models.md
      - Shifting data: shift.md
      - The command line: command-line.md
      - Model files: model-files.md
      - Scaling out: scaling-out.md
      - From MAPIE or crepes: from-mapie-and-crepes.md
      - From orange3-conformal: from-orange.md
  - Background:
      - Theory: theory.md
      - Figures: figures.md
      - Internals: internals.md
  - API reference:
      - Predictors: api/predictors.md
      - Selection and error rates: api/selection.md
      - Forecasting: api/forecasting.md
      - Contours and regions: api/contours.md
      - Credal sets: api/credal-sets.md
      - Scores: api/scores.md
      - Evaluation: api/evaluation.md
      - Files and plots: api/files-and-plots.md
      - Base classes: api/base-classes.md
