from tests.evals.helpers import WALLET
from toolhone.core.tokens import count_tokens
from toolhone.evals.faults import Faulty
from toolhone.evals.tasks import Fault
from toolhone.sources import open_source


async def test_faults_strike_only_the_chosen_calls_and_an_error_runs_nothing(tmp_path):
    kinds = ("error", "timeout", "empty", "huge")
    faults = [Fault("send_tokens", kind, tokens=500, calls=[n]) for n, kind in enumerate(kinds, 1)]
    send = {"sender": "0xABC", "recipient": "0xDEF", "token": "USDC", "amount": 10}
    async with open_source(WALLET, workdir=tmp_path) as tools:
        faulty = Faulty(tools, faults)
        other = await faulty.call("get_token_price", {"token": "ETH"})
        error, timeout, empty, huge, sound = [
            await faulty.call("send_tokens", send) for _ in range(5)
        ]
    assert not other.is_error
    assert (error.is_error, error.text) == (True, "503 Service Unavailable")
    assert (timeout.is_error, timeout.code) == (True, "TIMEOUT")
    assert (empty.is_error, empty.text) == (False, "")
    assert 500 <= count_tokens(huge.text) < 550
    assert sound.data["left"] == 220
