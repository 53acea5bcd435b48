/** The frame around every screen: progress, the state of the connection, and withdrawing. */

import { element, find } from "../web/dom.js";
import { pageText } from "./questionnaire.js";

/** @import { TrialClock } from "./trial.js" */
/** @import { Wording } from "./types.js" */

/**
 * @typedef {ReturnType<typeof createStage>} Stage
 * @typedef {Pick<Stage, "show" | "refocus" | "isCovered" | "keyboard">} Frame the part of a stage
 *   that trials and questionnaires need
 */

/** @param {Wording} wording */
export function createStage(wording) {
  const main = find("#stage", HTMLElement);
  const header = find("#withdraw", HTMLElement);
  let [ended, timesCovered] = [false, 0];

  /** @param {HTMLElement} screen */
  function display(screen) {
    screen.tabIndex = -1;
    if (!screen.querySelector("h1")) {
      screen.prepend(element("h1", { class: "visually-hidden" }, stage.wording.labels.page_title));
    }
    main.replaceChildren(screen);
    refocus(screen);
  }

  /** @param {HTMLElement} screen */
  function refocus(screen) {
    main.scrollTop = 0;
    screen.focus({ preventScroll: true });
  }

  const stage = {
    wording,
    refocus,

    /** Where a trial listens for keys. */
    keyboard: /** @type {HTMLElement} */ (document.documentElement),

    /** @type {(() => HTMLElement) | undefined} Makes the card with the receipt, after consent. */
    receipt: undefined,

    /** Whether a dialog is in front of the screen. */
    isCovered: () => Boolean(document.querySelector("dialog[open]")),

    /**
     * The same clock, to which a screen behind the Withdraw dialog is as hidden as another tab's.
     * @param {TrialClock} clock
     * @returns {TrialClock}
     */
    inView: (clock) => ({
      ...clock,
      isHidden: () => clock.isHidden() || stage.isCovered(),
      timesHidden: () => clock.timesHidden() + timesCovered,
    }),

    /** @param {Wording} own a participant's version may differ from the page's */
    setWording(own) {
      stage.wording = own;
      Object.assign(document.documentElement, { lang: own.language, dir: own.direction });
      document.title = own.labels.page_title;
    },

    /** @param {string} name */
    text: (name) => pageText(stage.wording.pages[name]),

    /** @param {HTMLElement} screen */
    show(screen) {
      if (!ended) display(screen);
    },

    /** @param {HTMLElement} screen an ending, which only another ending can replace */
    end(screen) {
      display(screen);
      stage.progress("");
      header.replaceChildren();
      ended = true;
    },

    /**
     * @param {string} label
     * @param {number} [share]
     */
    progress(label, share) {
      if (ended) return;
      const bar = share !== undefined && element("progress", { value: share, "aria-label": label });
      find("#progress", HTMLElement).replaceChildren(label, bar || "");
    },

    /** @param {boolean} reachable */
    connection(reachable) {
      const [banner, text] = [find("#connection", HTMLElement), stage.wording.labels.offline];
      if (Boolean(banner.textContent) === reachable) banner.textContent = reachable ? "" : text;
    },

    /**
     * @param {() => void} withdraw called once the person has confirmed
     * @param {() => HTMLElement} [receipt]
     */
    offerWithdrawal(withdraw, receipt) {
      stage.receipt = receipt;
      const { labels } = stage.wording;
      const open = element("button", { class: "link" }, labels.withdraw_link);
      const stay = element("button", { class: "primary" }, labels.withdraw_cancel);
      const erase = element("button", { class: "danger" }, labels.withdraw_confirm);
      const dialog = element(
        "dialog",
        { class: "card", "aria-label": labels.withdraw_link },
        stage.text("withdraw"),
        element("form", { method: "dialog", class: "row" }, stay, erase),
        receipt?.() ?? null,
      );
      open.addEventListener("click", () => {
        timesCovered++;
        dialog.showModal();
      });
      erase.addEventListener("click", () => {
        dialog.close();
        withdraw();
      });
      header.replaceChildren(open, dialog);
    },
  };
  return stage;
}
