// Compiled against the packed client and run by test_typescript.py, which starts the servers.

import assert from "node:assert/strict";
import { openAsBlob } from "node:fs";
import { test } from "node:test";
import { createClient, searchAll } from "composight-client";

const client = createClient({ baseUrl: process.env.SERVER });
const image = await openAsBlob("wallet.jpg");

test("ids, bytes and metadata arrive as they were given", async () => {
  const metadata = { note: 'é "x"', sizes: [1, 2.5] };
  for (const id of ["a/../b", '50%2F?#&+ $& "x".png', "财布/ü.png"]) {
    const params = { path: { id } };
    const { data } = await client.PUT("/v1/images/{id}", { params, body: { image, metadata } });
    assert.deepEqual([data?.id, data?.metadata, data?.size], [id, metadata, image.size]);
    assert.equal((await client.DELETE("/v1/images/{id}", { params })).response.status, 204);
  }
});

test("a body may be a bare Blob", async () => {
  const { data } = await client.POST("/v1/recognize", { body: image });
  assert.equal(data?.predictions[0].label, "green circle");
});

test("many images get a result each", async () => {
  const files = [new File([image], "many/good"), new File(["text"], "many/bad")];
  const { data } = await client.POST("/v1/images", { body: { image: files } });
  const results = data?.results.map(({ id, status }) => `${id} ${status}`);
  assert.deepEqual(results, ["many/good added", "many/bad failed"]);
});

test("a filtered search is paged through, and a refused one throws", async () => {
  const ids = ["paged/1", "paged/2", "paged/3"];
  const files = ids.map((id) => new File([image], id));
  await client.POST("/v1/images", { body: { image: files, metadata: { price: 5 } } });
  const found = [];
  const filter = { metadata: { price: { lt: 10 } } };
  for await (const hit of searchAll(client, { filter, top_k: 2 })) found.push(hit.id);
  assert.deepEqual(found, ids);
  await assert.rejects(searchAll(client, { filter: { metadata: { price: {} } } }).next(), /price/);
});

test("the key is sent, and a refusal is a problem", async () => {
  const session = (key?: string) =>
    createClient({ baseUrl: process.env.GUARDED, key }).GET("/v1/session");
  assert.equal((await session("writer")).data?.access, "write");
  assert.equal((await session()).error?.status, 401);
});

function refusing(times: number, wait: string, retries: number) {
  const sent: Request[] = [];
  const busy = () => new Response("busy", { status: 503, headers: { "Retry-After": wait } });
  const relay = async (request: Request) => (sent.push(request) > times ? fetch(request) : busy());
  return { sent, busy: createClient({ baseUrl: process.env.SERVER, fetch: relay, retries }) };
}

test("a refused upload is sent again whole, until the retries run out", async () => {
  for (const [times, wait, status, tries] of [
    [2, "0", 200, 3],
    [3, "0", 503, 3],
    [1, "3600", 503, 1],
  ] as const) {
    const { busy, sent } = refusing(times, wait, 2);
    const { response } = await busy.POST("/v1/recognize", { body: { image } });
    assert.deepEqual([response.status, sent.length], [status, tries]);
  }
});

test("an abort ends the wait for a retry", async () => {
  const { busy } = refusing(1, "100", 2);
  const signal = AbortSignal.timeout(20);
  await assert.rejects(busy.GET("/v1/model", { signal }), { name: "TimeoutError" });
});

export function refusedByTheCompiler() {
  // @ts-expect-error: there is no such route
  client.GET("/v1/nothing");
  // @ts-expect-error: an image is a Blob
  client.POST("/v1/recognize", { body: { image: "wallet.jpg" } });
}
