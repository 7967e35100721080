// The server makes a form count once. This makes sure that the person sees what came of it.
(() => {
  const PATIENCE_MS = 3000;
  const keyOf = (form) => form?.querySelector("[name=_key]")?.value;
  let sentAt = -Infinity;

  // Back fetches a page anew, so the address of a form that is in use says which form it was.
  // An edit needs none of that: saving it again changes nothing.
  function remember(form) {
    if (!keyOf(form) || form.hasAttribute("action") || location.pathname.endsWith("/change/")) return;
    const address = new URL(location);
    address.searchParams.delete("_sent");
    form.setAttribute("action", address);
    address.searchParams.set("_sent", keyOf(form));
    history.replaceState(null, "", address);
  }

  document.addEventListener("input", (event) => remember(event.target.form));
  document.addEventListener("submit", (event) => {
    if (!keyOf(event.target) || event.defaultPrevented) return;
    // A second click would throw the first reply away, and that may hold a secret shown only once.
    if (event.timeStamp - sentAt < PATIENCE_MS) return event.preventDefault();
    sentAt = event.timeStamp;
    remember(event.target);
  });

  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
