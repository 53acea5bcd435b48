import assert from "node:assert/strict";
import { test } from "node:test";
import { createConnection } from "../../static/js/runner/connection.js";
import { createOutbox } from "../../static/js/runner/outbox.js";
import { createStore } from "../../static/js/runner/store.js";

function blockedStorage() {
  throw new Error("blocked");
}

function tabHistory() {
  return {
    state: null,
    replaceState(state) {
      this.state = structuredClone(state);
    },
  };
}

function server({ failures = 0, status = 200 } = {}) {
  const [received, reachable] = [[], []];
  async function send(_method, path, _token, body) {
    if (failures-- > 0) throw new Error("offline");
    received.push([path, body]);
    return { status, data: {} };
  }
  const connection = createConnection(
    send,
    async () => {},
    (ok) => reachable.push(ok),
  );
  return { persist: connection.persist, received, reachable };
}

test("answers arrive once each and in order, however often sending fails", async () => {
  const { persist, received, reachable } = server({ failures: 3 });
  const outbox = createOutbox(createStore(blockedStorage, tabHistory()), persist);
  for (const n of [9, 10, 11]) outbox.add("t", `trials/${n}`, n);
  outbox.add("t", "trials/9", "second thoughts");
  await outbox.flush();
  assert.deepEqual(received, [
    ["run/trials/9", 9],
    ["run/trials/10", 10],
    ["run/trials/11", 11],
  ]);
  assert.deepEqual(reachable, [false, false, false, true, true, true]);
});

test("unsent answers survive a reload even when storage is blocked", async () => {
  const history = tabHistory();
  const never = () => new Promise(() => {});
  createOutbox(createStore(blockedStorage, history), never).add("t", "trials/1", "kept");
  const { persist, received } = server();
  await createOutbox(createStore(blockedStorage, history), persist).flush();
  assert.deepEqual(received, [["run/trials/1", "kept"]]);
});

test("an erased run's answers are dropped from the device", async () => {
  const [store, erased] = [createStore(blockedStorage, tabHistory()), []];
  const outbox = createOutbox(store, server({ status: 401 }).persist, (t) => erased.push(t));
  outbox.add("t", "trials/1", 1);
  outbox.add("t", "trials/2", 2);
  await outbox.flush();
  assert.deepEqual([erased, store.keys()], [["t"], []]);
});
