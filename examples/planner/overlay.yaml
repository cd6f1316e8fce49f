# Repairs part of v1 from outside:  toolhone serve v1.py:tools --overlay overlay.yaml
version: 1
tools:
  get_items:
    name: list_todos
    description: Show the tasks on the to-do list. Use when the user asks what is on it.
    parameters:
      f: {name: status, description: Which tasks to show., enum: [open, done], default: open}
  add_item:
    name: add_todo
    description: Add a new task to the to-do list. Use when the user wants to remember something.
    parameters:
      text: {name: title, description: What has to be done., maxLength: 200}
      p: {name: priority, description: How urgent the task is., enum: [low, normal, high]}
  list_entries: {hide: true}
  create_entry: {hide: true}
merge:
  look_up:
    description: List the people or the meeting rooms. Use to find an id.
    actions: {people: list_users, rooms: list_rooms}
