"""Check a draft reply against the policy's limits."""

import argparse
import json
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("draft", type=Path, help="A JSON file in the reply format.")
draft = json.loads(parser.parse_args().draft.read_text(encoding="utf-8"))
faults = []
if len(draft["body"].split()) > 150:
    faults.append("The body has over 150 words. Shorten it.")
if draft["refund_euros"] > 150:
    faults.append("A refund of over 150 euros needs a person. Hand the ticket over.")
print("\n".join(faults) or "The draft passes.")
sys.exit(bool(faults))
