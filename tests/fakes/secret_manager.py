"""Google's Secret Manager, as its REST client sees it."""

import base64

from tests.fakes.server import FakeServer, Reply


class FakeSecretManager(FakeServer):
    def add(self, value):
        """Returns the secret's name."""
        name = f"projects/lectures/secrets/secret-{len(self.pages)}"
        payload = {"data": base64.b64encode(value.encode()).decode()}
        self.pages[f"/v1/{name}/versions/latest:access"] = {"payload": payload}
        return name

    def answer(self, request):
        if request.path in self.pages:
            return super().answer(request)
        return Reply({"error": {"code": 403, "message": "Permission denied.", "status": "PERMISSION_DENIED"}}, 403)
