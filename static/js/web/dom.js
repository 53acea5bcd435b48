/** Building and finding elements. Text is always inserted as text. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} [attributes] `false` leaves one out
 * @param {...(Node | string | null | false)} children `null` and `false` are skipped
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {Parameters<typeof element>[1]} [attributes]
 */
export function button(label, onClick, attributes) {
  const made = element("button", attributes, label);
  made.addEventListener("click", onClick);
  return made;
}

/** @param {string} html from the server. Its scripts do not run. */
export const parseHtml = (html) => new DOMParser().parseFromString(html, "text/html");

/**
 * The element that a page is known to hold.
 * @template {Element} Found
 * @param {string} selector
 * @param {new () => Found} type
 * @param {ParentNode} [within]
 * @returns {Found}
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} at ${selector}.`);
  return found;
}

/**
 * Data that a template embedded with `json_script`.
 * @param {string} id
 * @returns {any}
 */
export function embedded(id) {
  return JSON.parse(find(`#${id}`, HTMLScriptElement).text);
}
