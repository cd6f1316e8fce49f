# These tasks are model-written, by a coding agent. Read them before a run.
version: 1
skills:
- session-handoff
max_steps: 1  # which skill is loaded; take it out to grade what follows
tasks:

  - id: session-handoff-1
    prompt: I have to stop for today. Write down where we are so another agent can take over.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-2
    prompt: We're nearly out of context. Save what matters before it gets cut.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-3
    prompt: Pick up the auth refactor from the notes you left yesterday.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-4
    prompt: Leave a briefing for whoever carries on with this migration tomorrow.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-5
    prompt: Let's continue the work from our last session.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-6
    prompt: I'm switching to my laptop. Capture our progress so I can carry on there.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-7
    prompt: Make a checkpoint document of this debugging session.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-8
    prompt: Which saved sessions does this project have?
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-9
    prompt: Are last week's notes for the next agent still current, or has the code moved on?
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-10
    prompt: Check that the takeover notes you wrote are complete and have no secrets in them.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-11
    prompt: This chat is getting long. Prepare things so I can start a fresh one without losing anything.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-12
    prompt: Lunch break. Record the decisions and next steps so we can restart later.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-13
    prompt: Load the most recent saved state and tell me what's next.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-14
    prompt: My colleague's agent takes this on Monday. Write up what it needs to know.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-15
    prompt: Write a follow-up to yesterday's progress document, linked to it.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-16
    prompt: Where did we get to last time on the billing bug?
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-17
    prompt: Wrap up this session and keep the context for next time.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: session-handoff-18
    prompt: I need to shut down now; make sure that nothing we worked out is lost.
    tags:
    - one-skill
    - model-written
    expect:
      skill: session-handoff

  - id: no-skill-fits-1
    prompt: Save this file as utils.py.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-2
    prompt: Why does my login session expire after five minutes?
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-3
    prompt: Write a React hook that saves form state to localStorage.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-4
    prompt: Resume the paused download with curl.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-5
    prompt: Explain what a context manager is in Python.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-6
    prompt: Proofread my resume.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-7
    prompt: How does a TCP handshake work?
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-8
    prompt: Pause the Docker container called web.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-9
    prompt: Write a commit message for a fix to the tax rounding.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-10
    prompt: What is the context window of a language model?
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-11
    prompt: Turn this Figma design handoff into CSS.
    tags:
    - no-skill
    - model-written
    expect:
      skill: false

  - id: no-skill-fits-12
    prompt: 'Continue this list: 2, 4, 8, 16.'
    tags:
    - no-skill
    - model-written
    expect:
      skill: false
