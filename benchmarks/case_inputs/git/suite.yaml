# These tasks are model-written, by a coding agent. Read them before a run.
version: 1
tools: tools.json
tasks:

  - id: git_status-1
    prompt: Which files are modified or untracked in /srv/shop?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_status
        args:
          repo_path: /srv/shop

  - id: git_status-2
    prompt: Is /srv/shop clean, or did I leave something uncommitted?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_status
        args:
          repo_path: /srv/shop

  - id: git_diff_unstaged-1
    prompt: Show me the lines I've edited in /srv/shop but haven't added yet.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_diff_unstaged
        args:
          repo_path: /srv/shop

  - id: git_diff_unstaged-2
    prompt: In /srv/shop, show my unstaged edits with 10 lines around each.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_diff_unstaged
        args:
          repo_path: /srv/shop
          context_lines: 10

  - id: git_diff_staged-1
    prompt: Show me the patch that my next commit in /srv/shop would contain.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_diff_staged
        args:
          repo_path: /srv/shop

  - id: git_diff_staged-2
    prompt: I ran add on a few files in /srv/shop. Show those changes with 1 line of context.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_diff_staged
        args:
          repo_path: /srv/shop
          context_lines: 1

  - id: git_diff-1
    prompt: How does my checkout in /srv/shop differ from main?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_diff
        args:
          repo_path: /srv/shop
          target: main

  - id: git_diff-2
    prompt: Compare the files I have now in /srv/shop with the tag v2.1.0.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_diff
        args:
          repo_path: /srv/shop
          target: v2.1.0

  - id: git_commit-1
    prompt: Commit what is staged in /srv/shop as "Fix the tax rounding".
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_commit
        args:
          repo_path: /srv/shop
          message:
            contains: Fix the tax rounding

  - id: git_commit-2
    prompt: Everything in /srv/shop is added already. Save it to history with the note "Bump version".
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_commit
        args:
          repo_path: /srv/shop
          message:
            contains: Bump version

  - id: git_add-1
    prompt: Stage cart.py in /srv/shop.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_add
        args:
          repo_path: /srv/shop
          files:
            contains:
            - cart.py

  - id: git_add-2
    prompt: In /srv/shop, get README.md and docs/api.md ready for the next commit.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_add
        args:
          repo_path: /srv/shop
          files:
            contains:
            - README.md
            - docs/api.md

  - id: git_reset-1
    prompt: I added the wrong files in /srv/shop. Take them all out of the index but keep my edits.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_reset
        args:
          repo_path: /srv/shop

  - id: git_reset-2
    prompt: Unstage everything in /srv/shop.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_reset
        args:
          repo_path: /srv/shop

  - id: git_log-1
    prompt: What were the last 3 commits in /srv/shop?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_log
        args:
          repo_path: /srv/shop
          max_count: 3

  - id: git_log-2
    prompt: What has been committed to /srv/shop since 2025-03-01?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_log
        args:
          repo_path: /srv/shop
          start_timestamp: '2025-03-01'

  - id: git_create_branch-1
    prompt: Make a branch called fix/tax in /srv/shop.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_create_branch
        args:
          repo_path: /srv/shop
          branch_name: fix/tax

  - id: git_create_branch-2
    prompt: In /srv/shop, start hotfix-12 off release-2.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_create_branch
        args:
          repo_path: /srv/shop
          branch_name: hotfix-12
          base_branch: release-2

  - id: git_checkout-1
    prompt: Move me over to develop in /srv/shop.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_checkout
        args:
          repo_path: /srv/shop
          branch_name: develop

  - id: git_checkout-2
    prompt: I'm done here, go back to main in /srv/shop.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_checkout
        args:
          repo_path: /srv/shop
          branch_name: main

  - id: git_show-1
    prompt: What did commit 9fceb02 change in /srv/shop?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_show
        args:
          repo_path: /srv/shop
          revision: 9fceb02

  - id: git_show-2
    prompt: Print setup.py as it was at v1.0 in /srv/shop.
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_show
        args:
          repo_path: /srv/shop

  - id: git_branch-1
    prompt: Which branches does the remote of /srv/shop have?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_branch
        args:
          repo_path: /srv/shop
          branch_type: remote

  - id: git_branch-2
    prompt: Which of my local branches in /srv/shop include commit 4e1a7c3?
    tags:
    - one-tool
    - model-written
    expect:
      calls:
      - tool: git_branch
        args:
          repo_path: /srv/shop
          branch_type: local
          contains: 4e1a7c3

  - id: git_show-not-git_diff-1
    prompt: Show the diff that the commit a1b2c3d introduced in /srv/shop.
    tags:
    - confusable
    - model-written
    expect:
      calls:
      - tool: git_show
        args:
          repo_path: /srv/shop
          revision: a1b2c3d

  - id: git_log-not-git_show-1
    prompt: Who made the 5 most recent changes in /srv/shop, and when?
    tags:
    - confusable
    - model-written
    expect:
      calls:
      - tool: git_log
        args:
          repo_path: /srv/shop
          max_count: 5

  - id: git_checkout-not-git_create_branch-1
    prompt: The branch feature/search already exists in /srv/shop. I want to start working on it.
    tags:
    - confusable
    - model-written
    expect:
      calls:
      - tool: git_checkout
        args:
          repo_path: /srv/shop
          branch_name: feature/search

  - id: no-tool-fits-1
    prompt: Push /srv/shop to origin.
    tags:
    - no-tool
    - model-written
    expect:
      calls: []

  - id: no-tool-fits-2
    prompt: Delete the branch old-ui in /srv/shop.
    tags:
    - no-tool
    - model-written
    expect:
      calls: []

  - id: no-tool-fits-3
    prompt: Clone https://example.com/acme/shop.git into /srv/shop.
    tags:
    - no-tool
    - model-written
    expect:
      calls: []
