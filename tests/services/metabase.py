"""Metabase's databases, collections and cards, with its closed schemas and plain-text errors."""

from tests.services.server import RefusedError, Reply, Server

KEY = "mb_Zk3/9sQw+Lp0XcVb7TnA="
_REQUIRED = {"name", "display", "dataset_query", "visualization_settings", "type"}
_OPTIONAL = {"description", "collection_id"}


class Metabase(Server):
    """`run(sql)` stands for the warehouse. It returns column names and rows, or raises."""

    routes = (
        ("GET", r"/api/database", "_databases"),
        ("GET", r"/api/collection/(\w+)/items", "_items"),
        ("POST", r"/api/card", "_create"),
        ("PUT", r"/api/card/(\d+)", "_update"),
        ("POST", r"/api/card/(\d+)/query", "_query"),
    )

    def __init__(self, **options):
        super().__init__(**options)
        self.databases = [
            {"id": 1, "name": "Sample Database", "engine": "h2", "is_sample": True},
            {"id": 3, "name": "Warehouse", "engine": "snowflake"},
        ]
        self.cards, self.collections = {}, {None, 12}
        self.run, self.failed_query_status, self.page_size = lambda _: ([], []), 202, 50

    @property
    def environment(self):
        return {"METABASE_URL": self.url, "METABASE_API_KEY": KEY}

    def add_card(self, card):
        identifier = len(self.cards) + 1
        self.cards[identifier] = {"collection_id": None, **card, "id": identifier}
        return self.cards[identifier]

    def authorise(self, request):
        if request.headers.get("x-api-key") != KEY:
            raise RefusedError(401, "Unauthenticated")

    def error(self, status, message):
        return Reply(status, {"errors": {"body": message}} if status == 400 else message)

    def _databases(self, _):
        return {"data": self.databases, "total": len(self.databases)}

    def _items(self, request, name):
        collection = None if name == "root" else int(name)
        if collection not in self.collections:
            raise RefusedError(404, "Not found.")
        cards = [card for card in self.cards.values() if card["collection_id"] == collection]
        start, limit = int(request.query.get("offset", 0)), min(int(request.query.get("limit", 50)), self.page_size)
        data = [{"id": card["id"], "model": "card", "name": card["name"]} for card in cards[start : start + limit]]
        return {"total": len(cards), "limit": limit, "offset": start, "models": ["card"], "data": data}

    def _create(self, request):
        card = request.body
        if not _REQUIRED <= card.keys() <= _REQUIRED | _OPTIONAL or card.get("description") == "":
            raise RefusedError(400, "A field is missing, blank or unknown.")
        return self.add_card(card)

    def _update(self, request, identifier):
        if not request.body.keys() <= _REQUIRED | _OPTIONAL:
            raise RefusedError(400, "A field is unknown.")
        self.cards[int(identifier)] |= request.body
        return self.cards[int(identifier)]

    def _query(self, _, identifier):
        sql = self.cards[int(identifier)]["dataset_query"]["native"]["query"]
        try:
            if "{{" in sql or "[[" in sql:
                raise ValueError("A template tag has no value.")
            names, rows = self.run(sql)
        except Exception as error:
            return Reply(self.failed_query_status, {"status": "failed", "error": str(error), "row_count": 0})
        data = {"cols": [{"name": name} for name in names], "rows": [list(map(str, row)) for row in rows]}
        return Reply(202, {"status": "completed", "row_count": len(rows), "data": data})
