// A student's page holds several replays. Each has a button, which shows it in the viewer.

addEventListener("DOMContentLoaded", () => {
  const buttons = [...document.querySelectorAll("#losses button")];
  if (!buttons.length) return;
  const { title } = document;

  function followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1)).get("loss") ?? "1";
    const named = buttons.find((_, index) => String(index + 1) === asked);
    const chosen = named ?? buttons[0];
    for (const button of buttons) button.setAttribute("aria-pressed", String(button === chosen));
    fill("analysis");
    showReplay(JSON.parse(chosen.nextElementSibling?.textContent ?? ""));
    if (!named) reportAddress([`This page has no loss “${asked}”, so this is the first.`]);
    document.title = title;
  }

  buttons.forEach((button, index) => {
    button.addEventListener("click", () => {
      history.replaceState(null, "", `#loss=${index + 1}`);
      followAddress();
      // Space now plays the replay, and does not press this button again.
      byId("stage", HTMLElement).focus();
    });
  });
  addEventListener("hashchange", followAddress);
  followAddress();
});
