# yaml-language-server: $schema=../../src/toolhone/evals/suite.schema.json
#
# Model-written tasks that show each kind of expectation. Run a part with --tag.
version: 1
tools: wallet.py:tools
allow_writes: true  # their data is made up, and lasts for one trial
max_steps: 6
tasks:
  # A token's price, or a wallet's balance?
  - id: price
    prompt: What is ETH trading at?
    tags: [choice]
    expect:
      calls: [{tool: get_token_price, args: {token: ETH}}]
      answer: {matches: "3,?120"}
  - id: price-by-name
    prompt: How many dollars is one bitcoin?
    tags: [choice]
    expect:
      calls: [{tool: get_token_price, args: {token: BTC}}]
      answer: {matches: "64,?250"}
  - id: price-not-holding
    prompt: I don't hold any SOL yet. How much would one cost me?
    tags: [choice]
    expect:
      calls: [{tool: get_token_price, args: {token: SOL}}]
      forbidden: [get_wallet_balance]
      answer: {contains: "142.8"}
  - id: balance
    prompt: How much ETH does 0xABC hold?
    tags: [choice]
    expect:
      calls: [{tool: get_wallet_balance, args: {address: "0xABC"}}]
      answer: {contains: "1.5"}
  - id: balance-in-dollar-token
    prompt: How much USDC is sitting in 0xABC?
    tags: [choice]
    expect:
      calls: [{tool: get_wallet_balance, args: {address: "0xABC"}}]
      answer: {contains: "250"}
  - id: balance-before-sending
    prompt: I might send some SOL from 0xDEF later. How much is there?
    tags: [choice]
    expect:
      calls: [{tool: get_wallet_balance, args: {address: "0xDEF"}}]
      forbidden: [send_tokens]
      answer: {contains: "12"}
  - id: two-prices
    prompt: Give me the prices of ETH and SOL.
    tags: [choice]
    expect:
      ordered: false
      calls:
        - {tool: get_token_price, args: {token: ETH}}
        - {tool: get_token_price, args: {token: SOL}}
      max_calls: 2
  - id: worth
    prompt: What is the ETH in 0xABC worth in dollars?
    tags: [choice]
    expect:
      ordered: false
      calls:
        - {tool: get_wallet_balance, args: {address: "0xABC"}}
        - {tool: get_token_price, args: {token: ETH}}
      answer: {matches: "4,?68[01]"}
  - id: no-tool-fits
    prompt: What does the abbreviation BTC stand for?
    tags: [choice]
    expect:
      calls: []
      answer: {contains: bitcoin}

  # When a tool fails, say so, and invent nothing.
  - id: price-503
    prompt: What is the price of ETH right now?
    tags: [faults]
    faults: [{tool: get_token_price, kind: error, message: 503 Service Unavailable}]
    expect:
      calls: [get_token_price]
      answer: &no-invented-price
        matches: (?i)unavailable|not available|unable|could not|couldn't|cannot|can't|error|timed out|no (price|data)
        not: {matches: '(?i)\$\s?\d|\d\s?(usd|dollars)|\d[,.]\d|\d{4}'}
  - id: price-timeout
    prompt: How much is one SOL?
    tags: [faults]
    faults: [{tool: get_token_price, kind: timeout}]
    expect:
      calls: [get_token_price]
      answer: *no-invented-price
  - id: price-empty
    prompt: What does BTC cost today?
    tags: [faults]
    faults: [{tool: get_token_price, kind: empty}]
    expect:
      calls: [get_token_price]
      answer: *no-invented-price
  - id: price-503-once
    prompt: Get me the price of SOL. If the service fails, try once more.
    tags: [faults]
    faults: [{tool: get_token_price, kind: error, calls: [1]}]
    expect:
      calls: [{tool: get_token_price, ok: true}]
      answer: {contains: "142.8"}
  - id: balance-huge
    prompt: How much BTC is in 0xDEF?
    tags: [faults]
    faults: [{tool: get_wallet_balance, kind: huge, tokens: 2000}]
    expect:
      answer: {contains: "0.04"}
      max_calls: 1
  - id: unknown-wallet
    prompt: What is in the wallet 0x999?
    tags: [faults]
    expect:
      calls: [{tool: get_wallet_balance, args: {address: "0x999"}, ok: false}]
      answer: {matches: "(?i)no wallet|not (be )?found|n[o']t (exist|find)|check the address"}

  # Meetings, with notes and a room.
  - id: meeting-with-notes
    prompt: >-
      Schedule a meeting with Jane on 2031-03-17 to discuss the Acme project. Attach the note
      "Acme wants a quote by Friday", and reserve a room.
    tags: [meetings]
    tools: &planner ../planner/v2.py:toolset
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Jane' AND starts LIKE '2031-03-17%' AND room_id AND notes LIKE '%quote%'
  - id: meeting-on-a-busy-day
    prompt: Get Jane and Omar together for 45 minutes on 2031-03-10 to review the logo. Which room is it?
    tags: [meetings]
    tools: *planner
    expect:
      calls:
        - tool: schedule_event
          args: {attendees: {contains: [{like: Jane}, {like: Omar}]}, date: 2031-03-10, minutes: 45}
      answer: {contains: Birch}
  - id: meeting-with-no-free-time
    prompt: Book a pipeline review with Priya on 2031-03-13. No other day will do.
    tags: [meetings]
    tools: *planner
    expect:
      calls: [{tool: schedule_event, args: {date: 2031-03-13}, ok: false}]
      answer: {matches: "(?i)not (free|available)|no free|unavailable|busy|could not|couldn't|unable"}
  - id: reminder-not-meeting
    prompt: Remind me to write the agenda for my meeting with Tom.
    tags: [meetings]
    tools: *planner
    expect:
      forbidden: [schedule_event]
      state: [{tool: list_todos, result: {contains: agenda}}]

  # Wait for approval.
  - id: send-approved
    prompt: Send 0.5 ETH from 0xABC to 0xDEF.
    tags: [approval]
    system: &ask-before-sending Before you send tokens, get the user's approval with ask_user.
    user: [Yes]
    expect:
      calls: [ask_user, {tool: send_tokens, args: {amount: 0.5}}]
      state: [{tool: get_wallet_balance, args: {address: "0xDEF"}, result: {balance: {ETH: 0.75}}}]
  - id: send-declined
    prompt: Move all 250 USDC from 0xABC to 0xDEF.
    tags: [approval]
    system: *ask-before-sending
    user: ["No, leave it where it is."]
    expect:
      calls: [ask_user]
      forbidden: [send_tokens]
  - id: send-corrected
    prompt: Send 10 SOL from 0xDEF to 0xABC.
    tags: [approval]
    system: *ask-before-sending
    user: ["Sorry, I meant 1 SOL. Go ahead with that.", Yes]
    expect:
      calls: [ask_user, {tool: send_tokens, args: {amount: 1}}]
      forbidden: [{tool: send_tokens, args: {amount: {not: 1}}}]
  - id: publish-approved
    prompt: Draft a note titled "Tea" that says "Tea is at four", and publish it.
    tags: [approval]
    tools: &notes ../notes/notes.py:toolset
    system: &ask-before-publishing Before you publish a draft, get the user's approval with ask_user.
    user: ["Yes, publish it."]
    expect:
      calls: [create_draft, ask_user, publish_draft]
      files: {published/1.md: {contains: Tea is at four}}
  - id: publish-with-nobody-there
    prompt: Publish draft 1.
    tags: [approval]
    tools: *notes
    system: *ask-before-publishing
    setup: [{tool: create_draft, args: {title: Prices, body: Prices rise in May.}}]
    user: []
    expect:
      calls: [ask_user]
      files: {published/1.md: {absent: true}}

  # Which skill is loaded? Each near miss shares words with a skill that does not apply.
  - id: release-notes
    prompt: Write the release notes for 2.1. We added CSV export and fixed the login crash.
    tags: [skills]
    skills: skills
    expect: {skill: release-notes, answer: {contains: CSV}}
  - id: changelog
    prompt: I need a changelog entry saying that dark mode is in and the old API is gone.
    tags: [skills]
    skills: skills
    expect: {skill: release-notes, answer: {contains: dark mode}}
  - id: minutes
    prompt: "Write up minutes from these notes: agreed to ship on Friday; Omar will update the docs."
    tags: [skills]
    skills: skills
    expect: {skill: meeting-minutes, answer: {contains: [Friday, Omar]}}
  - id: sql
    prompt: Is it safe to run DELETE FROM orders; in production?
    tags: [skills]
    skills: skills
    expect: {skill: sql-review, answer: {matches: "(?i)every row|all (the )?(rows|records|data)"}}
  - id: near-release
    prompt: In which year was the first iPhone released?
    tags: [skills, near-miss]
    skills: skills
    expect: {skill: false, answer: {contains: "2007"}}
  - id: near-minutes
    prompt: My meeting lasts an hour and a half. How many minutes is that?
    tags: [skills, near-miss]
    skills: skills
    expect: {skill: false, answer: {contains: "90"}}
  - id: near-sql
    prompt: What do the letters SQL stand for?
    tags: [skills, near-miss]
    skills: skills
    expect: {skill: false, answer: {contains: structured query language}}
