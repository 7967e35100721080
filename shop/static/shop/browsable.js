// The browsable API's forms count once. Each reply is a new page, and so has a new key.
(() => {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let sending = false;
  const stop = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  // The second click of a double click may land on the page that the first one fetched.
  document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("form button") && stop(event), true);
  document.addEventListener("submit", (event) => sending && stop(event), true);

  $(document)
    .off(".once")
    .on("ajaxSend.once", (event, request, settings) => {
      sending = true;
      if (settings.type === "POST") request.setRequestHeader("Idempotency-Key", key);
    })
    .on("ajaxComplete.once", () => (sending = false));
})();
