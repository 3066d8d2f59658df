/** What every view knows of the server: the caller's rights, the model and the vocabulary. */

import { api } from "./api.js";

const BUSY_SECONDS = 1;
const IDLE_SECONDS = 30;

/** It sends `status` after each look, and `settled` when indexing ends or the model changes. */
export const server = Object.assign(new EventTarget(), { session: null, model: null, words: null });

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
    server.dispatchEvent(new Event("status"));
    if (before && (before.id !== model.id || (wasIndexing && !isIndexing()))) {
      server.dispatchEvent(new Event("settled"));
    }
  } finally {
    clearTimeout(timer);
    timer = setTimeout(lookAgain, 1000 * (runningWork() ? BUSY_SECONDS : IDLE_SECONDS));
  }
}

/** Quietly: the views report a server that is down when they need it. */
export const lookAgain = () => refreshModel().catch(() => {});

export async function refreshWords() {
  server.words = await api("GET", "/v1/vocabulary");
}
