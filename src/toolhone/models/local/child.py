"""The llama.cpp server, as a process of its own: it logs heavily, and a bad file can abort it.

It reads its settings from stdin, prints its address, and ends when stdin closes, so it cannot
outlive a parent that is killed.
"""

import json
import os
import sys

import xllamacpp


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.api_keys = [settings["key"]]  # any web page could reach an open loopback port
    params.n_ctx = settings["context"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    params.use_jinja = True
    # On a CPU more slots are no faster, and with one the tool list is read once for all tasks.
    params.n_parallel = 1
    params.cache_ram_mib = 1024  # other prompts' states, for runs that take turns
    if all(device["name"] == "CPU" for device in xllamacpp.get_device_info()):
        # Flash attention is slow there for a few tokens after a long prefix, which most steps are.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        params.n_ubatch = 256  # without it, memory grows with this times the context
    params.warmup = params.ui = params.fit_params = False
    params.verbosity = 1  # errors only
    address = os.dup(1)
    os.dup2(2, 1)
    server = xllamacpp.Server(params)
    os.write(address, f"{server.listening_address}\n".encode())
    sys.stdin.read()
    os._exit(0)  # a tidy shutdown would wait for the request in hand


if __name__ == "__main__":
    main()
