from tests.service.answers import body, problem


def predictions(client, photo, **parameters):
    answer = client.post("/v1/recognize", params={"top_k": 1000, **parameters}, content=photo)
    return {each["label"]: each for each in body(answer)["predictions"]}


def test_a_saved_composition_joins_the_closed_world(start, photo):
    client = start()
    words = {"attributes": ["Blue", "red"], "object": "circle"}
    before = predictions(client, photo)
    saved = body(client.post("/v1/compositions", json=words), 201)
    assert (saved["origin"], saved["feasibility"], saved["saved"]) == ("new", 1, True)
    assert predictions(client, photo).keys() - before.keys() == {saved["label"]}
    assert body(client.get("/v1/compositions?saved=true"))["compositions"] == [saved]
    assert len(body(client.get("/v1/compositions"))["compositions"]) == len(before) + 1

    assert client.request("DELETE", "/v1/compositions", json=words).status_code == 204
    assert predictions(client, photo) == before
    assert problem(client.request("DELETE", "/v1/compositions", json=words), 404)
    assert body(client.post("/v1/compositions", json={"object": "circle"}), 201)["attributes"] == []
    assert "circle" in problem(client.post("/v1/compositions", json={"object": "cirle"}), 422)


def test_an_added_word_is_known_to_the_next_server_too(start):
    client = start()
    word = {"name": "Shiny", "kind": "attribute"}
    assert body(client.post("/v1/vocabulary/words", json=word), 201)["name"] == "shiny"
    later = start()
    vocabulary = body(later.get("/v1/vocabulary"))
    assert "shiny" in vocabulary["attributes"]
    assert [each["name"] for each in vocabulary["added"]] == ["shiny"]
    assert body(later.get("/v1/search?q=shiny+circle"))["query"]["attributes"] == ["shiny"]

    assert later.request("DELETE", "/v1/vocabulary/words", json=word).status_code == 204
    assert "shiny" not in body(later.get("/v1/vocabulary"))["attributes"]


def test_an_alias_is_read_as_its_name_until_it_is_removed(start, photo):
    client = start()
    client.put("/v1/images/a.png", content=photo)
    client.post("/v1/vocabulary/words", json={"name": "disc", "kind": "object"})
    alias = body(
        client.post("/v1/vocabulary/aliases", json={"alias": "Disc", "name": "circle"}), 201
    )

    vocabulary = body(client.get("/v1/vocabulary"))
    assert (vocabulary["added"], vocabulary["added_aliases"]) == ([], [alias])
    assert body(client.get("/v1/search?q=red+discs"))["query"]["object"] == "circle"
    assert body(client.put("/v1/labels/a.png", json={"object": "disc"}))["object"] == "circle"
    taken = client.post("/v1/vocabulary/aliases", json={"alias": "bar", "name": "circle"})
    assert "a name of its own" in problem(taken, 409)
    unknown = client.post("/v1/vocabulary/aliases", json={"alias": "ring", "name": "cirle"})
    assert "nearest are: circle" in problem(unknown, 422)

    removed = client.request("DELETE", "/v1/vocabulary/aliases", json={"alias": "disc"})
    assert (removed.status_code, body(client.get("/v1/vocabulary/aliases"))["aliases"]) == (204, [])
    assert body(client.get("/v1/search?q=red+disc"))["query"]["other_words"] == ["disc"]


def test_a_label_is_read_as_a_search_is(client):
    def read(text):
        return body(client.get("/v1/vocabulary/reading", params={"q": text}))

    reading = read("Crimson cirles, not small")
    assert (reading["attributes"], reading["object"]) == (["red"], "circle")
    assert (reading["excluded"], reading["corrections"]) == (["small"], {"cirles": "circle"})
    assert read("red shapes")["choices"] == {"shapes": ["circle", "cross", "bar"]}
    assert read("shiny bar")["other_words"] == ["shiny"]


def test_a_word_may_not_hold_the_separator_of_labels(client):
    word = {"name": "red;shiny", "kind": "attribute"}
    assert "';'" in problem(client.post("/v1/vocabulary/words", json=word), 422)


def test_a_lower_min_feasibility_shows_what_the_mask_removes(start, photo):
    client = start()
    pair = {"attribute": "red", "object": "circle"}
    rule = body(client.put("/v1/feasibility/rules", json=pair | {"allowed": False}))
    assert body(client.get("/v1/feasibility/rules"))["rules"] == [rule]

    kept = predictions(client, photo, open_world=True)
    lifted = predictions(client, photo, open_world=True, min_feasibility=-1)
    masked = {label for label, each in lifted.items() if each["masked"]}
    assert masked == lifted.keys() - kept.keys()
    forbidden = [
        label
        for label, each in lifted.items()
        if "red" in each["attributes"] and each["object"] == "circle"
    ]
    assert forbidden
    assert masked >= set(forbidden)

    worst = body(client.get("/v1/feasibility?object=circle"))["pairs"][-1]
    assert (worst["feasibility"], worst["masked"]) == (-1, True)
    assert client.request("DELETE", "/v1/feasibility/rules", json=pair).status_code == 204
    [restored] = body(client.get("/v1/feasibility", params=pair))["pairs"]
    assert restored["feasibility"] > -1


def test_feasibility_lists_the_pairs_of_one_word(client):
    objects = body(client.get("/v1/vocabulary"))["objects"]
    pairs = body(client.get("/v1/feasibility?attribute=red"))["pairs"]
    assert sorted(each["object"] for each in pairs) == sorted(objects)
    assert {each["attribute"] for each in pairs} == {"red"}
    assert body(client.get("/v1/feasibility?limit=1"))["more"]
    assert "'rde'" in problem(client.get("/v1/feasibility?attribute=rde"), 422)
