(() => {
  if (window.mrpPage) return;
  window.mrpPage = true;

  // Streamlit adds a history entry for a change of page, and another for each parameter written.
  // Only the first after something that the visitor did is a new entry; the rest amend it.
  let acted = false;
  for (const kind of ["pointerdown", "keydown", "click", "change"]) {
    addEventListener(kind, () => { acted = true; }, true);
  }
  addEventListener("popstate", () => { acted = false; });
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };

  addEventListener("beforeunload", (event) => {
    const style = getComputedStyle(document.documentElement);
    if (style.getPropertyValue("--unsaved-work")) event.preventDefault();
  });
})();
