/** The frame around every screen: progress, the state of the connection, and withdrawing. */

import { element, find, parseHtml } from "../web/dom.js";

/** @import { TrialClock } from "./trial.js" */
/** @import { Wording } from "./types.js" */

/** @typedef {ReturnType<typeof createStage>} Stage */

/** @param {Wording} wording */
export function createStage(wording) {
  const main = find("#stage", HTMLElement);
  const header = find("#withdraw", HTMLElement);
  let [ended, timesCovered] = [false, 0];

  /** @param {HTMLElement} screen */
  function display(screen) {
    screen.tabIndex = -1;
    main.replaceChildren(screen);
    main.scrollTop = 0;
    screen.focus({ preventScroll: true });
  }

  const stage = {
    wording,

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

    /**
     * A page's text, from the HTML that the server made of its Markdown.
     * @param {string} name
     */
    text(name) {
      const parsed = parseHtml(stage.wording.pages[name]);
      for (const link of parsed.links) link.target = "_blank";
      return element("div", {}, ...parsed.body.childNodes);
    },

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
