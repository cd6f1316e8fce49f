# Copy to .github/workflows/toolhone.yml, and set the repository variable TOOLHONE_SOURCE to
# where pip finds toolhone: git+ADDRESS@REVISION.
name: toolhone
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.TOOLHONE_SOURCE }}
      - run: toolhone check . --format markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"
      - run: toolhone check . --format github --fail-on warning
