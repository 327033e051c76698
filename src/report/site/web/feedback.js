// A student's page holds several replays. Each has a button, which shows it in the viewer.

addEventListener("DOMContentLoaded", () => {
  const buttons = [...document.querySelectorAll("#losses button")];
  const { title } = document;
  /** @param {Element} chosen */
  function open(chosen) {
    for (const button of buttons) button.setAttribute("aria-pressed", String(button === chosen));
    fill("analysis");
    showReplay(JSON.parse(chosen.nextElementSibling?.textContent ?? ""));
    document.title = title;
  }
  buttons.forEach((button, index) => {
    button.addEventListener("click", () => {
      history.replaceState(null, "", `#loss=${index + 1}`);
      open(button);
    });
  });
  const asked = Number(new URLSearchParams(location.hash.slice(1)).get("loss"));
  if (buttons.length) open(buttons[asked - 1] ?? buttons[0]);
});
