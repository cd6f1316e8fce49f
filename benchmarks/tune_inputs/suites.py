"""Model-written suites for benchmarks/tune.py: wordings, filled with seeded values."""

import random
import sys
from pathlib import Path

HERE = Path(__file__).parent
GUESTS = ["Okafor", "Lindqvist", "Tanaka", "Moreau", "Silva", "Novak", "Haddad", "Brennan"]

# For each tool: its arguments, as {word in the request: value}, and its wordings.
ROOM = {str(n): n for n in range(101, 480, 7)}
HOTEL = {
    "fn_a": (
        {
            "n": ROOM,
            "t": {"6:30 am": "06:30", "7 am": "07:00", "5:45 am": "05:45", "8 am": "08:00"},
        },
        "Wake up room {n} at {t}.|Room {n} wants a wake-up call at {t}.|Set an alarm call for {t} "
        "in room {n}.|Ring the guest in {n} at {t} to wake them.|Morning call, room {n}, {t}.",
    ),
    "fn_b": (
        {"n": ROOM, "s": {"towels": 1, "pillows": 2, "soap": 3}},
        "Bring {s} to room {n}.|Room {n} has asked for more {s}.|Have housekeeping take {s} up to "
        "{n}.|The guest in room {n} needs fresh {s}.|Send extra {s} to {n}, please.",
    ),
    "qry": (
        {"x": {name: name for name in GUESTS}},
        "Which room is Mr {x} in?|Find the guest named {x}.|Is anyone called {x} staying with us?|"
        "Look up the room number of Ms {x}.|Where is the {x} family staying?",
    ),
    "qry2": (
        {"x": ROOM},
        "What does room {x} owe?|Show the bill for room {x}.|How much has {x} run up in charges?|"
        "Get the balance of room {x}.|The guest in {x} wants to see their invoice.",
    ),
    "upd": (
        {"n": ROOM, "f": {"on": True, "off": False}},
        "Turn do not disturb {f} for room {n}.|Room {n} wants the privacy sign switched {f}.|"
        "Set quiet mode to {f} in {n}.|Switch {f} the do-not-disturb light of room {n}, please.",
    ),
    "mk": (
        {
            "g": {name: name for name in GUESTS},
            "c": {"single": "SGL", "double": "DBL", "suite": "STE"},
            "k": {str(n): n for n in range(2, 9)},
        },
        "Book a {c} for {g}, {k} nights.|{g} would like to reserve a {c} for {k} nights.|Make a "
        "{k}-night reservation, {c}, in the name of {g}.|"
        "New booking: {g}, {c}, staying {k} nights.",
    ),
    "ext": (
        {
            "d": {place: place for place in ("airport", "station", "harbour", "museum", "stadium")},
            "p": {str(n): n for n in range(2, 7)},
        },
        "Call a taxi to the {d} for {p} people.|{p} guests need a cab to the {d}.|Order a car for "
        "{p} passengers going to the {d}.|Arrange a ride to the {d}, party of {p}.",
    ),
}

CARD = {"pid": {str(n): n for n in range(1003, 9000, 137)}}
COPY = {"bc": {f"B{n}": f"B{n}" for n in range(20011, 90000, 1733)}}
TITLE = {"q": {t: t for t in ("Middlemarch", "Dracula", "Moby Dick", "Ivanhoe", "Silas Marner")}}
LIBRARY = {
    "circ_o": (
        CARD | COPY,
        "Lend {bc} to member {pid}.|Member {pid} is borrowing {bc}.|Check out {bc} on card {pid}.|"
        "Issue copy {bc} to reader {pid}.|Put {bc} on loan for {pid}.",
    ),
    "circ_i": (
        COPY,
        "{bc} has been returned.|Check {bc} back in.|Someone brought back copy {bc}.|"
        "Record the return of {bc}.|{bc} was in the drop box, so end its loan.",
    ),
    "circ_x": (
        COPY | {"n": {"1 week": 7, "2 weeks": 14, "3 weeks": 21, "4 weeks": 28}},
        "Renew {bc} for {n}.|Extend the loan of {bc} by {n}.|A reader wants to keep {bc} {n} "
        "longer.|Push the due date of {bc} back {n}.|Give {bc} a renewal of {n}.",
    ),
    "checkout": (
        CARD | {"amt": {f"${cents / 100:.2f}": cents for cents in range(150, 1300, 125)}},
        "Member {pid} is paying a fine of {amt}.|Take {amt} in late fees from card {pid}.|Record a "
        "payment of {amt} by {pid}.|Reader {pid} settled {amt} of overdue charges.|"
        "Credit {amt} against the fines of {pid}.",
    ),
    "search": (
        {"q": {name: name for name in GUESTS}},
        "Find the member named {q}.|What is the card number of Mr {q}?|Is anyone called {q} "
        "registered with us?|Look up the account of Ms {q}.|Pull up a reader, surname {q}.",
    ),
    "opac": (
        TITLE,
        "Do we have {q}?|Search the catalogue for {q}.|Is there a copy of {q} on the shelf?|"
        "Find the book {q}.|How many copies of {q} does the library own?",
    ),
    "hold": (
        CARD,
        "Block card {pid}.|Suspend the account of member {pid}.|Card {pid} was stolen, so freeze "
        "it.|Stop reader {pid} from borrowing.|Bar {pid} until further notice.",
    ),
    "rq": (
        CARD | TITLE,
        "Reserve {q} for member {pid}.|Place a hold on {q} for card {pid}.|Put {pid} on the "
        "waiting list for {q}.|Reader {pid} wants {q} when it comes back.|Set {q} aside for {pid}.",
    ),
    "sched": (
        {"dow": {"Monday": 1, "Wednesday": 3, "Friday": 5, "Saturday": 6}},
        "When do we open on {dow}?|What are the hours on {dow}?|Is the library open on {dow}?|"
        "What time is closing on {dow}?|How late can people stay on {dow}?",
    ),
    "space": (
        CARD | {"dt": {f"{d} May 2031": f"{d:02}/05/2031" for d in (3, 9, 14, 20, 27)}},
        "Book a study room for {pid} on {dt}.|Member {pid} needs a quiet room on {dt}.|Reserve a "
        "carrel on {dt}, card {pid}.|Get reader {pid} a desk to work at on {dt}.|"
        "On {dt}, {pid} would like the group room.",
    ),
    "flag": (
        COPY | {"code": {"lost": "L", "damaged": "D"}},
        "Mark {bc} as {code}.|Copy {bc} is {code}.|A borrower says that {bc} got {code}.|"
        "Report {bc} {code}, please.|Write off {bc}: it has been {code}.",
    ),
}

REPO = {"repo_path": {path: path for path in ("/srv/shop", "/srv/blog", "/srv/api", "/srv/docs")}}
BRANCH = {name: name for name in ("fix-login", "release-2", "dark-mode", "cleanup", "new-cart")}
GIT = {
    "git_status": (
        REPO,
        "What is the state of the working tree in {repo_path}?|Is {repo_path} clean?|Which files "
        "are modified or untracked in {repo_path}?|Run git status on {repo_path}.",
    ),
    "git_diff_unstaged": (
        REPO,
        "Show the unstaged changes in {repo_path}.|What edits in {repo_path} have I not added "
        "yet?|Diff my working copy of {repo_path}.|Print the lines I changed but did not stage in "
        "{repo_path}.",
    ),
    "git_diff_staged": (
        REPO,
        "Show the staged changes in {repo_path}.|What would go into my next commit in "
        "{repo_path}?|Diff the index of {repo_path}.|Let me review what I added in {repo_path}.",
    ),
    "git_log": (
        REPO | {"max_count": {str(n): n for n in (3, 5, 8, 20)}},
        "Show the last {max_count} commits in {repo_path}.|Give me {max_count} entries of history "
        "for {repo_path}.|What were the {max_count} latest changes committed to {repo_path}?|Print "
        "the log of {repo_path}, {max_count} at most.",
    ),
    "git_checkout": (
        REPO | {"branch_name": BRANCH},
        "Switch {repo_path} to {branch_name}.|Check out {branch_name} in {repo_path}.|"
        "I want to work on the existing branch {branch_name} of {repo_path}.|"
        "Go to {branch_name} in {repo_path}.",
    ),
    "git_create_branch": (
        REPO | {"branch_name": BRANCH},
        "Create a branch {branch_name} in {repo_path}.|Start a new branch called {branch_name} for "
        "{repo_path}.|Branch off as {branch_name} in {repo_path}.|"
        "Make {branch_name} in {repo_path}.",
    ),
    "git_reset": (
        REPO,
        "Unstage everything in {repo_path}.|Undo my git add in {repo_path}.|Empty the staging area "
        "of {repo_path}.|Take all files back out of the index in {repo_path}.",
    ),
    "git_branch": (
        REPO | {"branch_type": {kind: kind for kind in ("local", "remote", "all")}},
        "List {branch_type} branches of {repo_path}.|Which {branch_type} branches does {repo_path} "
        "have?|Show me {branch_type} branch names in {repo_path}.|I need an overview of "
        "{branch_type} branches for {repo_path}.",
    ),
}


def tasks_of(tools, each):
    chance, tasks = random.Random(0), {}
    for tool, (parameters, wordings) in tools.items():
        for number in range(each):
            wording = wordings.split("|")[number % len(wordings.split("|"))]
            prompt = ""
            while not prompt or prompt in tasks:
                words = {name: chance.choice(list(values)) for name, values in parameters.items()}
                prompt = wording.format(**words)
            args = {name: parameters[name][word] for name, word in words.items()}
            expect = {"calls": [{"tool": tool, "args": args}]}
            tasks[prompt] = {"id": f"{tool}-{number + 1}", "prompt": prompt, "expect": expect}
    return list(tasks.values())


def hotel():
    return {
        "tools": {"command": [sys.executable, str(HERE / "hotel.py")]},
        "tasks": tasks_of(HOTEL, 12),
    }


def library():
    return {"tools": f"{HERE / 'library.py'}:tools", "tasks": tasks_of(LIBRARY, 10)}


def git(definitions):
    """On definitions alone, so that no repository is touched."""
    return {"tools": definitions, "tasks": tasks_of(GIT, 10)}
