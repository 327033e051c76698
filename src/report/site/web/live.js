// Brings an open page up to date while its league plays. The page changes in place, so that it keeps
// its scroll and its focus.

/** The page asks this often whether the report has changed. */
const POLL_MS = 1000;

/** The version of the report that was last announced. */
let announcedVersion = "";

/**
 * The file updates/version.js calls this.
 * @param {string} version
 */
function noteVersion(version) {
  announcedVersion = version;
}

/**
 * Makes `parent` hold the same as `children`, and keeps the nodes that it already has. Elements are
 * matched by their `data-key` or id, or else by their order. A script looks after what is inside an
 * element with `data-scripted`.
 * @param {Element} parent
 * @param {ChildNode[]} children
 */
function morph(parent, children) {
  const keyOf = (/** @type {Node} */ node) => `${node.nodeName} ${node instanceof Element ? (node.getAttribute("data-key") ?? node.id) : ""}`;
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = unused.get(keyOf(node)) ?? [];
    alike.push(node);
    unused.set(keyOf(node), alike);
  }
  const wanted = children.map((fresh) => {
    const old = unused.get(keyOf(fresh))?.pop();
    if (!old || old.isEqualNode(fresh)) return old ?? fresh;
    if (!(old instanceof Element && fresh instanceof Element)) old.nodeValue = fresh.nodeValue;
    else if (!old.hasAttribute("data-scripted")) {
      for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      morph(old, [...fresh.childNodes]);
    }
    return old;
  });
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    // Moving an element would reset its scroll, so the text around it makes way.
    while (next !== node && next instanceof Text && node instanceof Element) {
      const text = next;
      next = next.nextSibling;
      text.remove();
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Runs `change`, and gives the focus back to the element or the link that had it. The browser keeps
 * the top of the screen in place, but a filter that is in use counts for more.
 * @param {() => void} change
 */
function keepingFocus(change) {
  const focused = document.activeElement;
  const href = focused?.getAttribute("href");
  const around = focused?.closest("#match-table, section, header");
  const top = focused?.closest("form")?.getBoundingClientRect().top ?? -1;
  change();
  if (top >= 0 && top < innerHeight) scrollBy(0, (focused?.closest("form")?.getBoundingClientRect().top ?? top) - top);
  const isSame = focused?.isConnected && focused.getAttribute("href") === href;
  // In the list, the same link in another row would belong to another match.
  const link = () => [...(around?.querySelectorAll("a:not(#rows a)") ?? [])].find((each) => each.getAttribute("href") === href);
  const heir = isSame ? focused : ((href && link()) ?? around);
  if (heir instanceof HTMLElement && heir !== document.activeElement) heir.focus({ preventScroll: true });
}

/**
 * A page's script in updates/ calls this.
 * @param {string} source The page's HTML, in which Palestra has escaped all names and messages.
 */
function updatePage(source) {
  const fresh = new DOMParser().parseFromString(source, "text/html");
  keepingFocus(() => morph(document.body, [...fresh.body.childNodes]));
}

/**
 * Asks for newer versions for as long as the page is open, since a league that has stopped may go on.
 * @param {string} script The address of this page's script in updates/.
 */
async function keepUpToDate(script) {
  for (let shown = ""; ; await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
    // The query gets past the caches of the browser and the host.
    await load(new URL(`version.js?${Date.now()}`, new URL(script, location.href)).href);
    const version = announcedVersion;
    if (version === shown) continue;
    const files = document.getElementById("list") ? [script, "matches.js"] : [script];
    const loaded = await Promise.all(files.map((file) => load(`${file}?${version}`)));
    if (loaded.every(Boolean)) shown = version;
  }
}

addEventListener("DOMContentLoaded", () => {
  const script = document.getElementById("update")?.getAttribute("content");
  if (script) keepUpToDate(script);
});
