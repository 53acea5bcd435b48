/** A visit from arrival to the way out: resuming, consent, the task, finishing and withdrawing. */

import { createOutbox } from "./outbox.js";
import { choose, showEnding, showWaiting } from "./screens.js";
import { runTask } from "./task.js";

/** @import { Connection } from "./connection.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Store } from "./store.js" */
/** @import { TrialClock } from "./trial.js" */
/** @import { Page, Reply, Run } from "./types.js" */

/**
 * @typedef {object} Surroundings
 * @property {Page} page
 * @property {Stage} stage
 * @property {Store} store
 * @property {Connection} connection
 * @property {TrialClock} clock
 * @property {() => string} newToken
 * @property {() => void} reload
 * @property {string | undefined} resumeToken from a researcher's link
 */

/** @param {Surroundings} surroundings */
export async function runSession({
  page,
  stage,
  store,
  connection,
  clock,
  newToken,
  reload,
  resumeToken,
}) {
  const outbox = createOutbox(
    store,
    connection.persist,
    (token) => token === visit.token && lose(),
  );
  const key = `chaselab:visit:${page.slug}:${page.arrival.pilot_key}:${page.arrival.recruiter_id}`;
  /** @type {{token: string, run?: Run}} */
  let visit = resumeToken ? { token: resumeToken } : (store.get(key) ?? { token: newToken() });

  /** @param {typeof visit} changed */
  function remember(changed) {
    visit = changed;
    store.set(key, visit);
  }

  function forget() {
    outbox.forget(visit.token);
    store.set(key, undefined);
  }

  /** The server does not know this run: it was erased. */
  function lose() {
    forget();
    showEnding(stage, "unknown_run");
  }

  /** Another tab may have a newer copy of the run. */
  function stored() {
    const latest = store.get(key);
    return (latest?.token === visit.token ? latest : visit).run?.stored ?? {};
  }

  /** Unsent answers stay in the outbox, and are delivered during the next person's visit. */
  function startAfresh() {
    store.set(key, undefined);
    reload();
  }
  const restart = page.shared_computer ? startAfresh : undefined;

  /**
   * @param {"visit" | "enrol"} action
   * @param {"once" | "persist"} patience
   */
  function join(action, patience) {
    const body = { ...page.arrival, token: visit.token, consented_to: page.digest };
    if (patience === "persist") showWaiting(stage, "connecting", connection.retryNow);
    return connection[patience]("POST", `join/${page.slug}/${action}`, "", body);
  }

  /** @returns {Promise<Run | void>} nothing if the visit has ended */
  async function arrive() {
    remember(visit);
    // With a copy of the run at hand, an unreachable server does not stop the person.
    /** @type {Reply} */
    let reply = visit.run
      ? await join("visit", "once").catch(() => ({ status: 200, data: { run: visit.run } }))
      : await join("visit", "persist");
    if (reply.data.run) {
      const asks = page.shared_computer && !reply.data.run.ending;
      const choice = asks && (await choose(stage, "lab_resume", ["continue", "next_participant"]));
      return choice === "next_participant" ? startAfresh() : reply.data.run;
    }
    if (visit.run || resumeToken) return lose();
    if (reply.status === 200) {
      if ((await choose(stage, "consent", ["agree", "decline"])) === "decline") {
        forget();
        return showEnding(stage, "no_consent", { ...page.exits.no_consent, restart });
      }
      reply = await join("enrol", "persist");
    }
    if (reply.data.reason === "outdated") return reload(); // the consent text may have changed
    return reply.data.run ?? showEnding(stage, reply.data.reason ?? "closed");
  }

  async function withdraw() {
    showWaiting(stage, "connecting", connection.retryNow);
    outbox.forget(visit.token);
    await connection.persist("DELETE", "run", visit.token);
    forget();
    showEnding(stage, "withdrawn", { ...page.exits.withdrawn, restart });
  }

  const delivering = outbox.flush();
  let run = await arrive();
  if (!run) return delivering;
  stage.speak(run.script.wording);
  stage.offerWithdrawal(withdraw);
  remember({ token: run.token, run });

  // Only the server ends a run. If it lacks any answer, the loop asks that question again.
  while (!run.ending) {
    await runTask(stage, run, stored, outbox, clock);
    stage.progress("");
    showWaiting(stage, "saving", connection.retryNow);
    await outbox.flush();
    const reply = await connection.persist("GET", "run", run.token);
    if (!reply.data.run) return lose();
    run = /** @type {Run} */ (reply.data.run);
    remember({ token: run.token, run });
    outbox.forget(run.token);
  }
  const { receipt, ending } = run;
  showEnding(stage, ending.page, { ...ending, receipt, eraseUrl: page.erase_url, restart });
}
