from functools import cached_property
from hashlib import sha256

from tests.contract.document import OPERATIONS, require_documented
from tests.support.client import Client

NONCE = OPERATIONS["rollTicket"].body["example"]["nonce"]
ONE_LOW, TWO_LOW = "low-14", "low-7"  # seeds of characters that earn compensation


class Checked(Client):
    """Holds every answer against the document."""

    def holding(self, token):
        return type(self)(self.url, token)

    def send(self, *arguments, **options):
        response = super().send(*arguments, **options)
        require_documented(response, operation_of(response))
        return response


def operation_of(response):
    return next(each for each in OPERATIONS.values() if each.serves(response.request))


class Scene:
    """Real things for a call to act on, each made when it is first needed."""

    def __init__(self, api):
        self.api = api

    @cached_property
    def character(self):
        return self.api.character(seed=ONE_LOW)

    @cached_property
    def ticket(self):
        nonce_hash = sha256(NONCE.encode()).hexdigest()
        return self.api.post("/v1/tickets", {"request": {}, "nonce_hash": nonce_hash})

    @cached_property
    def table(self):
        return self.api.post("/v1/tables", {"name": "Friday night"})

    @cached_property
    def game_master(self):
        return self.api.holding(self.table["gm_token"])

    @cached_property
    def player(self):
        return self.game_master.post(f"/v1/tables/{self.table['id']}/players", {"name": "Ana"})

    @cached_property
    def hidden_roll(self):
        return self.game_master.roll(table=self.table["id"], hidden=True)

    @cached_property
    def seated_character(self):
        return self.game_master.character(table=self.table["id"])

    def path_values(self, path):
        """A real value for each parameter of a path."""
        if path.endswith("/final"):
            return {"id": self.seated_character["id"]}
        real = {
            "/characters/{id}": lambda: self.character["id"],
            "/receipts/{id}": lambda: self.character["id"],
            "/tickets/{id}": lambda: self.ticket["id"],
            "/tables/{id}": lambda: self.table["id"],
            "/players/{player}": lambda: self.player["id"],
            "/rolls/{sequence}": lambda: self.hidden_roll["sequence"],
            "/rulesets/{name}": lambda: "utaemia",
        }
        return {part.split("{")[1][:-1]: make() for part, make in real.items() if part in path}

    def example_of(self, operation):
        """Its example, with the real thing wherever that says "the ... that came with"."""
        if not operation.body:
            return None
        example = operation.body["example"]
        return example | {
            name: self.character[name] for name in example.keys() & {"owner_token", "receipt"}
        }

    def send(self, operation, body=None, **options):
        """Calls an operation on real things, as the game master if it needs a member."""
        path = operation.path.format(**self.path_values(operation.path))
        caller = self.game_master if "table" in vars(self) else self.api
        return caller.send(operation.method, path, body, params=operation.query, **options)
