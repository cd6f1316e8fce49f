# Copy to .github/workflows/toolhone.yml, and set the repository variable TOOLHONE_SOURCE to
# where pip finds toolhone: git+ADDRESS@REVISION. It needs a [server] table in toolhone.toml, and
# a committed tool list from `toolhone check --connect --save tools.json`.
name: toolhone
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  tools:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge, and the base branch as its first parent
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install toolhone
        run: pipx install "$SOURCE"
        env:
          SOURCE: ${{ vars.TOOLHONE_SOURCE }}
      - name: Install the server
        run: pip install . # for TypeScript: npm ci && npm run build

      - name: Check
        run: toolhone check --connect --format github --fail-on warning

      # The base branch's list, so that saving it again in the pull request hides no break.
      - name: Diff
        if: ${{ !cancelled() }}
        run: |
          old=git:HEAD^:tools.json
          git cat-file -e HEAD^:./tools.json || old=tools.json
          toolhone diff "$old" --connect --format markdown --fail-on never > "$RUNNER_TEMP/diff.md"
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
          toolhone diff "$old" --connect --format github

      - name: The saved list is current
        if: ${{ !cancelled() }}
        run: |
          toolhone diff --connect --fail-on hint ||
            { echo "Run toolhone check --connect --save tools.json, and commit it."; exit 1; }

      # A fork's token cannot comment. Its author reads the job's summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        run: |
          test -s "$RUNNER_TEMP/diff.md" || exit 0
          gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
