// Keeps #live up to date by fetching the page again, and says so when it cannot.
(() => {
  const live = () => document.getElementById("live");
  const inUse = () =>
    document.hidden || !getSelection().isCollapsed || live().querySelector(":focus-visible, :active");
  const later = () => setTimeout(refresh, live().dataset.seconds * 1000);

  async function refresh() {
    try {
      if (inUse()) return;
      const reply = await fetch(location.href, { redirect: "error", signal: AbortSignal.timeout(30000) });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const fresh = page.getElementById("live");
      if (!fresh) throw new Error(reply.statusText);
      if (!inUse()) live().replaceWith(fresh);
    } catch {
      live().classList.add("stale");
    } finally {
      later();
    }
  }

  if (live()) later();
})();
