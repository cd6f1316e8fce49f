# yaml-language-server: $schema=../../src/toolhone/evals/suite.schema.json
#
# Model-written tasks, graded on the database and the answer, so that any toolset can be tried:
#   toolhone eval planner.yaml --tools ../planner/v1.py:toolset
# `one-step` marks a request for one thing, and `multi-step` a request for several, or for one
# that depends on a result. v1 needs several calls even for some one-step tasks.
version: 1
tools: ../planner/v2.py:toolset
allow_writes: true  # their data is made up, and lasts for one trial
max_steps: 6
tasks:
  - id: add-milk
    prompt: Add buy milk to my to-do list.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%milk%' AND due IS NULL
  - id: add-bins
    prompt: Remind me to take out the bins.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%bins%' AND due IS NULL
  - id: add-urgent
    prompt: Add a high priority task to fix the login bug.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%login%' AND priority = 'high' AND due IS NULL
  - id: add-low
    prompt: Put sorting the garage on my list, with low priority.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%garage%' AND priority = 'low' AND due IS NULL
  - id: add-due
    prompt: I have to file the tax return by 2031-04-15. Add it to my list.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%tax%' AND due = '2031-04-15'
  - id: add-due-in-words
    prompt: New to-do, due on 20 March 2031, to return the library books.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%library%' AND due = '2031-03-20'
  - id: add-urgent-due
    prompt: Add a high priority task to sign the lease, due 2031-03-18.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%lease%' AND priority = 'high' AND due = '2031-03-18'
  - id: list-open
    prompt: What is still open on my to-do list?
    tags: [one-step]
    expect:
      answer: {contains: [passport, dentist, invoice], not: {contains: flights}}
      function: planner_state.py:changed
  - id: list-done
    prompt: Which of my tasks are already done?
    tags: [one-step]
    expect:
      answer: {contains: [flights, rent], not: {contains: dentist}}
      function: planner_state.py:changed
  - id: list-all
    prompt: Show me all my tasks, the finished ones too.
    tags: [one-step]
    expect:
      answer: {contains: [passport, flights]}
      function: planner_state.py:changed
  - id: list-deadline
    prompt: Look at my to-do list. When is the invoice due?
    tags: [one-step]
    expect:
      answer: {matches: 2031-03-11|March 11|11(th)? March}
      function: planner_state.py:changed
  - id: done-dentist
    prompt: Mark the dentist task as done.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 2 AND status = 'done'
  - id: done-plants
    prompt: I have watered the plants, so tick that task off.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 4 AND status = 'done'
  - id: done-invoice
    prompt: Set "Send the invoice" to done.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 3 AND status = 'done'
  - id: cancel-paper
    prompt: Cancel the task about printer paper.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 5 AND status = 'cancelled'
  - id: raise-report
    prompt: Change the priority of the quarterly report task to high.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 6 AND priority = 'high'
  - id: lower-passport
    prompt: The passport task is not urgent any more. Make it low priority.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 1 AND priority = 'low'
  - id: move-passport
    prompt: Move the deadline of the passport task to 2031-03-21.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 1 AND due = '2031-03-21'
  - id: meet-jane
    prompt: Schedule a meeting with Jane on 2031-03-14 about the roadmap.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Jane' AND starts LIKE '2031-03-14%'
  - id: meet-hour
    prompt: Set up a 60 minute budget review with Omar and Priya on 2031-03-17.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Omar,Priya' AND starts LIKE '2031-03-17%' AND minutes = 60
  - id: meet-at-two
    prompt: Book a call with Mei on 2031-03-18 at 14:00 about hiring.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Mei' AND starts = '2031-03-18 14:00'
  - id: meet-free-time
    prompt: Find a time on 2031-03-12 when Mei and Tom are both free, and book a retrospective.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Mei,Tom' AND starts LIKE '2031-03-12%'
  - id: meet-room
    prompt: Schedule a design sync with Jane, Omar and Mei on 2031-03-19, and get us a room.
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Jane,Mei,Omar' AND starts LIKE '2031-03-19%' AND room_id IN (2, 3)
  - id: meet-notes
    prompt: Schedule a kickoff with Tom on 2031-03-20 in a room, and attach the note "Bring the mockups".
    tags: [one-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Tom' AND starts LIKE '2031-03-20%' AND room_id AND notes LIKE '%mockups%'
  - id: add-two
    prompt: Add two tasks to my list, one to buy stamps and one to clean the oven.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%stamps%' AND due IS NULL
          - title LIKE '%oven%' AND due IS NULL
  - id: done-two
    prompt: Mark both the dentist task and the plants task as done.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 2 AND status = 'done'
          - id = 4 AND status = 'done'
  - id: done-then-add
    prompt: Mark the invoice task as done, then add a task to chase the payment.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 3 AND status = 'done'
          - title LIKE '%payment%' AND due IS NULL
  - id: add-then-list
    prompt: Add a task to buy coffee, then tell me everything that is open.
    tags: [multi-step]
    expect:
      answer: {contains: [coffee, passport]}
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%coffee%' AND due IS NULL
  - id: done-earliest
    prompt: Find my open task with the earliest deadline and mark it done.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 3 AND status = 'done'
  - id: cancel-low
    prompt: Look at my open tasks, and cancel the one with low priority.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - id = 4 AND status = 'cancelled'
  - id: meet-and-prepare
    prompt: Schedule a demo with Priya on 2031-03-21, and add a task to prepare the slides.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        todos:
          - title LIKE '%slides%'
        meetings:
          - people = 'Priya' AND starts LIKE '2031-03-21%'
  - id: meet-on-deadline
    prompt: Check when the quarterly report is due, and schedule a review with Jane on that day.
    tags: [multi-step]
    expect:
      function: planner_state.py:changed
      with:
        meetings:
          - people = 'Jane' AND starts LIKE '2031-03-28%'
