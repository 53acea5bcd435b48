/** A visit from arrival to the final page: the task, finishing and withdrawing. */

import { Unplayable } from "../stimuli/media.js";
import { button } from "../web/dom.js";
import { arrive } from "./arrival.js";
import { receiptCard, showEnding } from "./endings.js";
import { dropPage, keepPage } from "./offline.js";
import { createOutbox } from "./outbox.js";
import { Incompatible } from "./playback-check.js";
import { showWaiting } from "./screens.js";
import { Task } from "./task.js";
import { forgetRun, forgetWithdrawn, visitKey } from "./visits.js";

/** @import { Connection } from "./connection.js" */
/** @import { Preloader } from "./preloader.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Store } from "./store.js" */
/** @import { TrialClock } from "./trial.js" */
/** @import { Page, Run } from "./types.js" */
/** @import { Visit } from "./visits.js" */

/**
 * @typedef {object} Dependencies
 * @property {Page} page
 * @property {Stage} stage
 * @property {Store} store
 * @property {Connection} connection
 * @property {Preloader} preloader
 * @property {TrialClock} clock
 * @property {() => string} newToken
 * @property {() => void} reload
 */

/** Kept in the tab alone, so that a reload shows the confirmation and its code again. */
const WITHDRAWN = "chaselab:withdrawn";

export class Session {
  /** Once the person is leaving, work that is still under way must store and show nothing. */
  #leaving = false;
  #askedToWithdraw = false;

  /** @param {Dependencies} surroundings */
  constructor({ page, stage, store, connection, preloader, clock, newToken, reload }) {
    this.page = page;
    this.stage = stage;
    this.store = store;
    this.connection = connection;
    this.preloader = preloader;
    this.clock = clock;
    this.newToken = newToken;
    this.reload = reload;
    this.outbox = createOutbox(store, connection.persist, (token, withdrawn) => {
      if (token === this.visit.token) this.lose(withdrawn);
      else (withdrawn ? forgetWithdrawn : forgetRun)(store, token);
    });
    /** @type {Visit} this tab's */
    this.visit = this.sharedVisit() ?? { token: newToken() };
  }

  /** @param {string} [resumeToken] from a researcher's link */
  async start(resumeToken) {
    if (resumeToken) this.visit = { token: resumeToken };
    this.outbox.flush();
    const hasRun = resumeToken || this.sharedVisit();
    if (this.store.get(WITHDRAWN) && !hasRun) return this.#end("withdrawn");
    const run = await arrive(this, Boolean(resumeToken));
    if (!run || this.#leaving) return;
    this.stage.setWording(run.script.wording);
    this.stage.offerWithdrawal(
      () => this.withdraw(),
      () => receiptCard(this.stage, this.page, run.receipt),
    );
    this.#keep(run);
    this.followOtherTabs();
    if (!this.page.preview && !this.#leaving) keepPage();
    try {
      await this.#carryOut(run);
    } catch (error) {
      if (error instanceof Unplayable) this.#leaveDevice(run, run.script.wording.labels.unplayable);
      else if (error instanceof Incompatible) this.#leaveDevice(run);
      else throw error;
    }
  }

  /**
   * Only the server ends a run. If it lacks any answer, the loop asks that question again.
   * @param {Run} run
   */
  async #carryOut(run) {
    const { stage, outbox, connection } = this;
    while (!run.ending) {
      await new Task(this, run).run();
      stage.progress("");
      showWaiting(stage, "saving", connection.retryNow);
      await outbox.flush();
      const { data } = await connection.persist("GET", "run", run.token);
      if (this.#leaving) return;
      if (!data.run) return this.lose(data.reason === "withdrawn");
      run = /** @type {Run} */ (data.run);
      this.#keep(run);
      outbox.forget(run.token);
    }
    if (this.#leaving) return;
    // The code and the receipt stay on this screen only, out of the next person's reach.
    if (this.page.shared_computer) await forgetRun(this.store, run.token);
    this.#end(run.ending.page, { exit: run.ending, receipt: run.receipt });
  }

  /**
   * The place reopens. The run stays, so that it can go on with another device.
   * @param {Run} run
   * @param {string} [cause]
   */
  #leaveDevice(run, cause) {
    if (this.#leaving) return;
    this.outbox.depart(run.token);
    if (this.page.shared_computer) this.startAfresh();
    this.#end("incompatible", { receipt: run.receipt, cause });
  }

  /** @returns {Visit | undefined} the one that any tab last remembered for this link */
  sharedVisit() {
    return this.store.get(visitKey(this.page));
  }

  /** @param {Visit} visit */
  remember(visit) {
    this.visit = visit;
    this.store.set(visitKey(this.page), visit);
  }

  /** @param {Run} run */
  #keep(run) {
    const arrivalHash = this.page.shared_computer ? undefined : this.page.arrival_hash;
    this.remember({ token: run.token, run, arrivalHash });
  }

  /** What the server held when any tab last asked it, by path. */
  stored() {
    const latest = this.sharedVisit();
    return (latest?.token === this.visit.token ? latest : this.visit).run?.stored ?? {};
  }

  startAfresh() {
    this.store.set(visitKey(this.page), undefined);
    this.visit = { token: this.newToken() };
  }

  /** A withdrawal in one tab stops the others. */
  followOtherTabs() {
    if (!this.#leaving && this.outbox.isWithdrawing(this.visit.token)) this.withdraw();
  }

  /**
   * The outbox reports when the run is erased. Until then, the page says that it is not.
   * @param {Run} [run]
   */
  withdraw(run = this.visit.run) {
    this.#askedToWithdraw = true;
    if (run) this.visit = { ...this.visit, token: run.token };
    const actions = [button(this.stage.wording.labels.retry, this.connection.retryNow)];
    this.#leaving = true;
    showEnding(this.stage, this.page, "withdrawing", { receipt: run?.receipt, actions });
    this.outbox.withdraw(this.visit.token);
  }

  /**
   * The server no longer knows this run.
   * @param {boolean} withdrawn whether the server says that its participant erased it
   */
  async lose(withdrawn) {
    const { page, store, visit } = this;
    const byRequest = withdrawn || this.#askedToWithdraw;
    this.#leaving = true;
    if (byRequest && !page.shared_computer) store.setInTab(WITHDRAWN, true);
    await (byRequest ? forgetWithdrawn : forgetRun)(store, visit.token);
    this.#end(byRequest ? "withdrawn" : "unknown_run");
  }

  /**
   * End a visit that has no run, and leave nothing of it in the browser.
   * @param {string} ending
   */
  async turnAway(ending) {
    await forgetRun(this.store, this.visit.token);
    if (!this.page.shared_computer) await dropPage(this.page.link);
    this.#end(ending);
  }

  /**
   * @param {string} ending
   * @param {Parameters<typeof showEnding>[3]} [extras]
   */
  #end(ending, extras) {
    const { page, stage } = this;
    const next = button(stage.wording.labels.next_participant, this.reload);
    const offersNext = page.shared_computer && !["full", "closed"].includes(ending);
    this.#leaving = true;
    this.preloader.expect([]);
    showEnding(stage, page, ending, { ...extras, actions: offersNext ? [next] : [] });
  }
}
