/** What every view knows of the server: whether it is there, the caller's rights, the model. */

import { api, connection } from "./api.js";

const BUSY_SECONDS = 1;
const IDLE_SECONDS = 5;
const ANSWER_SECONDS = 20;

/**
 * Its events are `status` after each look, `settled` when indexing ends or the model changes,
 * `photos` when photos or labels have changed, `deletions` when this tab has deleted or restored
 * some, `rights` when the caller's have changed, and `back` after an outage.
 */
export const server = Object.assign(new EventTarget(), {
  session: null,
  model: null,
  words: null,
  reachable: true,
});

export const announce = (type) => server.dispatchEvent(new Event(type));

export const mayWrite = () => server.session.access === "write";

export const isIndexing = () => server.model.indexing?.state === "running";

export const runningWork = () =>
  [server.model?.indexing, server.model?.switching].find((task) => task?.state === "running");

let timer;

export async function connect() {
  server.session = await api("GET", "/v1/session");
  await refreshModel();
}

export async function refreshModel() {
  try {
    const model = await api("GET", "/v1/model");
    if (server.words?.model !== model.id) await refreshWords();
    const [before, wasIndexing] = [server.model, server.model && isIndexing()];
    server.model = model;
    announce("status");
    if (!before) return;
    if (before.id !== model.id || (wasIndexing && !isIndexing())) announce("settled");
    else if (before.gallery_size !== model.gallery_size) announce("photos");
  } finally {
    lookSoon();
  }
}

function lookSoon() {
  clearTimeout(timer);
  const busy = runningWork() || !server.reachable;
  timer = setTimeout(lookAgain, 1000 * (busy ? BUSY_SECONDS : IDLE_SECONDS));
}

/** Quietly: the frame shows a server that is down, and the views report other faults. */
export async function lookAgain() {
  const signal = AbortSignal.timeout(1000 * ANSWER_SECONDS);
  const answers = await api("GET", "/healthz", { signal }).then(
    () => true,
    (error) => Boolean(error.status),
  );
  setReachable(answers);
  if (answers && server.session && !document.hidden) await refreshModel().catch(() => {});
  else lookSoon();
}

function setReachable(reachable) {
  if (reachable === server.reachable) return;
  server.reachable = reachable;
  announce("status");
  if (reachable) announce("back");
  else lookSoon();
}

/** Makes a call that is safe to repeat, and again whenever the server returns from an outage. */
export async function persisting(call) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!error.unreachable) throw error;
      await new Promise((resolve) => server.addEventListener("back", resolve, { once: true }));
    }
  }
}

export async function refreshWords() {
  server.words = await api("GET", "/v1/vocabulary");
}

/** Tabs share the cookie, so the key can also change in another. */
async function refreshSession() {
  const before = server.session;
  if (!before) return;
  server.session = await api("GET", "/v1/session");
  if (JSON.stringify(server.session) !== JSON.stringify(before)) announce("rights");
}

connection.addEventListener("lost", () => setReachable(false));
connection.addEventListener(
  "rights",
  oneAtATime(() => refreshSession().catch(() => {})),
);
addEventListener("focus", () => {
  if (server.session) Promise.all([refreshSession(), refreshWords()]).catch(() => {});
});

/** A refusal of the look itself must not start another. */
function oneAtATime(work) {
  let running = null;
  return () => (running ??= work().finally(() => (running = null)));
}
