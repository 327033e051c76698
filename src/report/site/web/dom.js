// Helpers that every page uses. Browsers load no modules from disk, so the files of this folder are
// joined into one script and share its scope. Text reaches the page only as text nodes.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 * @returns {SVGElement}
 */
function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 * @returns {E}
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} id
 * @param {Child[]} children
 */
function fill(id, ...children) {
  const element = byId(id, HTMLElement);
  element.replaceChildren();
  return filled(element, {}, children);
}

/**
 * Returns a number with its noun, such as "1 match" or "2,000 matches".
 * @param {number} n
 * @param {string} one
 * @param {string} many
 */
function count(n, one, many) {
  return `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
}

/**
 * Writes a whole score in full, and rounds any other to six digits.
 * @param {number} score
 */
function scoreText(score) {
  return String(Number.isInteger(score) ? score : Number(score.toPrecision(6)));
}

/** @param {number} rank */
function ordinal(rank) {
  const ending = Math.floor(rank / 10) % 10 === 1 ? undefined : ["th", "st", "nd", "rd"][rank % 10];
  return `${rank}${ending ?? "th"}`;
}

/**
 * Splits a message so that what it has in backticks becomes code. Later lines quote a bot, and stay
 * as they are. `prose` in words.rs does the same.
 * @param {string} message
 */
function prose(message) {
  const [first] = message.split("\n", 1);
  const parts = first.split(/`([^`]*)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
  return [...parts, message.slice(first.length)];
}

/**
 * Loads a script, which is the only kind of data that a page can read from disk.
 * @param {string} src
 * @returns {Promise<boolean>} Whether it has run.
 */
function load(src) {
  const script = html("script", { src });
  document.head.append(script);
  return new Promise((resolve) => {
    script.addEventListener("load", () => resolve(true));
    script.addEventListener("error", () => resolve(false));
  }).finally(() => script.remove());
}

/**
 * Says what in the address could not be followed. An empty list clears the notice.
 * @param {(string | false)[]} problems
 */
function reportAddress(problems) {
  const text = problems.filter(Boolean).join(" ");
  if (byId("address-notice", HTMLElement).textContent !== text) fill("address-notice", text);
}

/**
 * Makes keys act wherever the focus is, so that an arrow never changes the list that was last used.
 * Space is left to a button that was reached by the keyboard.
 * @param {[button: string, key: string, act: () => void][]} actions
 * @param {HTMLElement} home A click on one of the buttons moves the focus here.
 * @param {AbortSignal} [signal]
 */
function bindControls(actions, home, signal) {
  for (const [button, , act] of actions) {
    const click = (/** @type {MouseEvent} */ { detail: clicks }) => {
      if (clicks > 0) home.focus({ preventScroll: true });
      act();
    };
    byId(button, HTMLElement).addEventListener("click", click, { signal });
  }
  const press = (/** @type {KeyboardEvent} */ event) => {
    const { key, target } = event;
    const action = actions.find(([, each]) => each === key);
    const isTaken = key === " " && target instanceof Element && target.matches("button, summary");
    if (!action || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action[2]();
  };
  addEventListener("keydown", press, { signal });
}
