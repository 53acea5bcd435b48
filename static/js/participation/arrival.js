/** From the link to a run: finding one to resume, or asking for consent and enrolling. */

import { upgradedRun } from "./first-release.js";
import { choose, showWaiting } from "./screens.js";
import { stepsLeft } from "./steps.js";
import { failedBefore } from "./visits.js";

/** @import { Session } from "./session.js" */
/** @import { Reply, Run } from "./types.js" */

/**
 * @param {Session} session
 * @param {boolean} byResumeLink whether a researcher's link named the run
 * @returns {Promise<Run | void>} nothing if the visit has ended
 */
export async function arrive(session, byResumeLink) {
  const { page, stage, store } = session;
  if (session.outbox.isWithdrawing(session.visit.token)) {
    if (!page.shared_computer) return session.withdraw();
    await handOver(session);
  }
  const { data } = await lookUp(session);
  if (page.shared_computer && !byResumeLink && (data.run || session.visit.run)) {
    const choice =
      data.run &&
      isUnfinished(session, data.run) &&
      (await choose(stage, "lab_resume", ["continue", "next_participant"]));
    if (choice === "continue") return data.run;
    const { token } = session.visit;
    await handOver(session);
    session.outbox.forget(token);
    return arrive(session, false);
  }
  if (data.run) return data.run;
  if (session.visit.run || byResumeLink) return session.lose(data.reason === "withdrawn");
  if (data.run !== null) return session.turnAway(data.reason ?? "closed");
  if (failedBefore(store, page)) return session.turnAway("failed_check");
  const agreed = (await choose(stage, "consent", ["agree", "decline"])) === "agree";
  return agreed ? enrol(session) : decline(session);
}

/**
 * @param {Session} session
 * @param {"visit" | "enrol"} action
 * @param {"once" | "persist"} retrying
 */
function join({ page, stage, connection, visit }, action, retrying) {
  const body = { ...page.arrival, token: visit.token, consented_to: page.digest };
  showWaiting(stage, "connecting", connection.retryNow);
  return connection[retrying]("POST", `join/${page.link}/${action}`, "", body);
}

/**
 * Ask for the visit's run. With a copy at hand, an unreachable server does not stop the person.
 * @param {Session} session
 * @param {"once" | "persist"} [retrying]
 * @returns {Promise<Reply>}
 */
function lookUp(session, retrying = session.visit.run ? "once" : "persist") {
  const { run } = session.visit;
  const copy = { status: 200, data: { run: run && upgradedRun(run, session.page.wording) } };
  return join(session, "visit", retrying).catch(() => copy);
}

/**
 * Answers that are still waiting on this computer count too.
 * @param {Session} session
 * @param {Run} run
 */
function isUnfinished({ outbox }, run) {
  const left = stepsLeft(run.script, (path) => run.stored[path] ?? outbox.find(run.token, path));
  return !run.ending && left.some((step) => !step.isOnlyRead);
}

/**
 * Give a shared computer to a new person. The last one's answers are delivered, and their place
 * reopens before the newcomer needs it.
 * @param {Session} session
 */
async function handOver(session) {
  const { stage, outbox, connection } = session;
  const last = session.sharedVisit();
  if (last && !outbox.isWithdrawing(last.token)) outbox.depart(last.token);
  session.startAfresh();
  showWaiting(stage, "connecting", connection.retryNow);
  await outbox.flush();
}

/**
 * Another tab may have begun a run while this one showed the consent text. On a shared computer
 * that is someone else's; anywhere else it is this person's.
 * @param {Session} session
 * @returns {Promise<Run | void>}
 */
async function enrol(session) {
  if (session.page.shared_computer) await handOver(session);
  session.remember(session.sharedVisit() ?? session.visit);
  const { data } = await join(session, "enrol", "persist");
  if (data.reason === "outdated") return session.reload(); // the consent text may have changed
  return data.run ?? session.turnAway(data.reason ?? "closed");
}

/**
 * Say that nothing was stored only if no run has begun since this tab was opened.
 * @param {Session} session
 * @returns {Promise<Run | void>}
 */
async function decline(session) {
  const { page, stage, visit: own } = session;
  session.visit = session.sharedVisit() ?? own;
  // If another tab has agreed and had no reply yet, only the server knows what is stored.
  const isUncertain = session.visit.token !== own.token && !session.visit.run;
  /** @type {Run | undefined} */
  const run = (await lookUp(session, isUncertain ? "persist" : "once")).data.run;
  if (run && isUnfinished(session, run)) {
    const choices = ["continue", "withdraw_confirm"];
    if (page.shared_computer) choices.push("someone_else");
    const choice = await choose(stage, "already_started", choices);
    if (choice === "continue") return run;
    if (choice === "withdraw_confirm") return session.withdraw(run);
  } else if (run && !page.shared_computer) {
    return run;
  }
  if (page.shared_computer) session.visit = own;
  return session.turnAway("no_consent");
}
