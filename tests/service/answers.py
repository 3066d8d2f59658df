"""Checks on HTTP answers."""


def body(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def problem(response, status):
    """The `detail` of a problem document with this status."""
    document = body(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert document["status"] == status
    assert document["type"]
    assert document["title"]
    assert ("retry-after" in response.headers) == (status in (429, 503))
    return document["detail"]


def hit_ids(response):
    return [hit["id"] for hit in body(response)["results"]]


def metric(client, name):
    """The value of one line of /metrics, labels included in the name; 0 if there is none."""
    lines = (line.rpartition(" ") for line in client.get("/metrics").text.splitlines())
    return next((float(value) for found, _, value in lines if found == name), 0)
