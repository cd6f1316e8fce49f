- id: toolhone
  name: toolhone check
  description: Audit tool definitions, skills and context budgets.
  entry: toolhone check
  language: python
  # Overlap, links and budgets span files, so the whole project is checked.
  pass_filenames: false
  files: (?i)\.(jsonc?|jsonl|ya?ml|md|toml)$
