import assert from "node:assert/strict";
import { test } from "node:test";
import { createConnection } from "../../static/js/participation/connection.js";
import { createOutbox } from "../../static/js/participation/outbox.js";
import { createStore } from "../../static/js/participation/store.js";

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

test("a withdrawal survives a reload, and the run's unsent answers are never sent", async () => {
  const [history, erased] = [tabHistory(), []];
  const before = createOutbox(createStore(blockedStorage, history), () => new Promise(() => {}));
  before.add("t", "trials/1", "unsent");
  before.withdraw("t");
  const [store, { persist, received }] = [createStore(blockedStorage, history), server()];
  const after = createOutbox(store, persist, (...news) => erased.push(news));
  assert.ok(after.isWithdrawing("t"));
  await after.flush();
  assert.deepEqual([received, erased, store.keys()], [[["run", undefined]], [["t", true]], []]);
});

test("a withdrawal does not wait behind an answer that cannot be sent", async () => {
  const persist = async (method) => (method === "PUT" ? new Promise(() => {}) : { status: 200 });
  const erased = await new Promise((onErased) => {
    const outbox = createOutbox(createStore(blockedStorage, tabHistory()), persist, onErased);
    outbox.add("someone else", "trials/1", 1);
    outbox.withdraw("t");
  });
  assert.equal(erased, "t");
});

test("a departure follows the run's answers, and can be said again", async () => {
  const { persist, received } = server({ failures: 1 });
  const outbox = createOutbox(createStore(blockedStorage, tabHistory()), persist);
  outbox.add("t", "trials/1", 1);
  for (const _ of "12") {
    outbox.depart("t");
    await outbox.flush();
  }
  const paths = received.map(([path]) => path);
  assert.deepEqual(paths, ["run/trials/1", "run/departure", "run/departure"]);
});
