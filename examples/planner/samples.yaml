# Valid arguments for `toolhone probe v2.py:tools --allow '*' --samples samples.yaml`.
version: 1
tools:
  update_todo: {title: dentist, status: done}
  schedule_event: {title: Review, attendees: [Jane, Omar], date: 2031-03-10}
