"""`rollseal` with dice that report each result, and take longer the higher they fall.

While the file `kill` is in the data folder, the next worker to draw dice dies.
"""

import os
import signal
import sys
import time
from pathlib import Path

from rollseal.cli.main import main
from rollseal.rules.orders import CharacterOrder, DiceOrder

FOLDER = Path(os.environ["ROLLSEAL_DATA_DIR"])


def scripted(roll, height_of):
    def slowly(order, dice):
        from flask import has_request_context  # only now, once gevent has patched the worker

        result = roll(order, dice)
        if not has_request_context():  # the spec's examples, as a worker starts
            return result
        with (FOLDER / "drawn").open("a") as drawn:
            print(result.text, file=drawn)
        if (FOLDER / "kill").exists():
            (FOLDER / "kill").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(height_of(result) / 200)
        return result

    return slowly


DiceOrder.roll = scripted(DiceOrder.roll, lambda result: result.total % 20)
CharacterOrder.roll = scripted(CharacterOrder.roll, lambda result: result.attributes[0].score)
sys.exit(main())
