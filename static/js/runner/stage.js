/** The frame around every screen: progress, the state of the connection, and withdrawing. */

import { element, find } from "../dom.js";

/** @import { Wording } from "./types.js" */

/** @typedef {ReturnType<typeof createStage>} Stage */

/** @param {Wording} wording */
export function createStage(wording) {
  const main = find("#stage", HTMLElement);
  const header = find("#withdraw", HTMLElement);
  let ended = false;

  const stage = {
    wording,

    /** @param {Wording} own a participant's version may differ from the page's */
    speak(own) {
      stage.wording = own;
      Object.assign(document.documentElement, { lang: own.language, dir: own.direction });
      document.title = own.labels.page_title;
    },

    /**
     * A page's text, from the HTML that the server made of its Markdown.
     * @param {string} name
     */
    text(name) {
      const parsed = new DOMParser().parseFromString(stage.wording.pages[name], "text/html");
      for (const link of parsed.links) link.target = "_blank";
      return element("div", {}, ...parsed.body.childNodes);
    },

    /** @param {HTMLElement} screen */
    show(screen) {
      if (ended) return;
      screen.tabIndex = -1;
      main.replaceChildren(screen);
      main.scrollTop = 0;
      screen.focus({ preventScroll: true });
    },

    /** @param {HTMLElement} screen the last one: whatever was under way cannot replace it */
    end(screen) {
      stage.show(screen);
      stage.progress("");
      header.replaceChildren();
      ended = true;
    },

    /**
     * @param {string} label
     * @param {number} [share]
     */
    progress(label, share) {
      const bar = share !== undefined && element("progress", { value: share, "aria-label": label });
      find("#progress", HTMLElement).replaceChildren(label, bar || "");
    },

    /** @param {boolean} reachable */
    connection(reachable) {
      const [banner, text] = [find("#connection", HTMLElement), stage.wording.labels.offline];
      if (Boolean(banner.textContent) === reachable) banner.textContent = reachable ? "" : text;
    },

    /** @param {() => void} withdraw called once the person has confirmed */
    offerWithdrawal(withdraw) {
      const { labels } = stage.wording;
      const open = element("button", { class: "link" }, labels.withdraw_link);
      const stay = element("button", { class: "primary" }, labels.withdraw_cancel);
      const erase = element("button", { class: "danger" }, labels.withdraw_confirm);
      const dialog = element(
        "dialog",
        { class: "card", "aria-label": labels.withdraw_link },
        stage.text("withdraw"),
        element("form", { method: "dialog", class: "row" }, stay, erase),
      );
      open.addEventListener("click", () => dialog.showModal());
      erase.addEventListener("click", () => {
        dialog.close();
        withdraw();
      });
      header.replaceChildren(open, dialog);
    },
  };
  return stage;
}
