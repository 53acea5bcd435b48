/** The last page of a visit, and the receipt. */

import { element } from "../web/dom.js";

/** @import { Stage } from "./stage.js" */
/** @import { Page, Exit } from "./types.js" */

/** After these, a recruiter's submission would stay open unless the person returns it. */
const TO_RETURN = ["no_consent", "incompatible", "withdrawn", "full", "closed"];

/** @param {string} text */
function token(text) {
  return element("span", { class: "token code", dir: "ltr" }, text);
}

/**
 * @param {Stage} stage
 * @param {Page} page
 * @param {string} receipt
 */
export function receiptCard(stage, page, receipt) {
  const address = new URL(page.erase_url, location.href).href;
  const link = element("a", { href: address, target: "_blank" }, address);
  const { labels } = stage.wording;
  return element("p", { class: "card receipt" }, labels.receipt, token(receipt), link);
}

/**
 * End the visit. By default, with the code and redirect that the page has for that ending.
 * @param {Stage} stage
 * @param {Page} page
 * @param {string} name
 * @param {{exit?: Exit, receipt?: string, cause?: string, actions?: HTMLElement[]}} [extras]
 */
export function showEnding(stage, page, name, extras = {}) {
  const { exit = page.exits[name], receipt, cause, actions } = extras;
  const { labels } = stage.wording;
  const screen = element("section", { class: "screen" }, stage.text(name));
  if (cause) screen.append(element("p", {}, cause));
  if (page.recruited && TO_RETURN.includes(name)) {
    screen.append(element("p", {}, labels.return_submission));
  }
  if (exit?.code) {
    screen.append(element("p", { class: "card", id: "code" }, labels.code, token(exit.code)));
  }
  if (receipt) screen.append(receiptCard(stage, page, receipt));
  const leave =
    exit?.url && element("a", { class: "button primary", href: exit.url }, labels.leave);
  screen.append(element("p", { class: "row" }, leave || null, ...(actions ?? [])));
  stage.end(screen);
}
