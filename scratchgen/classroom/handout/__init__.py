"""Printable lessons.

| Stage | Modules |
|---|---|
| Running the blocks | `script_runs`, `taught_script`, `script_changes`, `changed_graph` |
| What there is to say | `catalogue_notes`, `graph_in_words`, `worked_examples`, `exercises` |
| The three handouts | `lesson`, `comparison_sheet`, `network_lesson` |
| Putting it on paper | `number_format`, `typeset_formulas`, `building_steps`, `*_pictures`, |
| | `page`, `pdf` |
| What users call | `make_handout` |
"""
