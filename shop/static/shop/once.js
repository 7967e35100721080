// The server makes a form count once. This makes sure that the person sees what came of it.
(() => {
  const PATIENCE_MS = 3000;
  let sentAt = -Infinity;

  document.addEventListener("submit", (event) => {
    const form = event.target;
    const key = form.querySelector("[name=_key]");
    if (!key || event.defaultPrevented) return;
    // A second click would throw the first reply away, and that may hold a secret shown only once.
    if (event.timeStamp - sentAt < PATIENCE_MS) return event.preventDefault();
    sentAt = event.timeStamp;
    if (form.hasAttribute("action")) return;

    // Back fetches this page anew. Its address then tells the server which form it was.
    const address = new URL(location);
    address.searchParams.delete("_sent");
    form.setAttribute("action", address);
    address.searchParams.set("_sent", key.value);
    history.replaceState(null, "", address);
  });

  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
