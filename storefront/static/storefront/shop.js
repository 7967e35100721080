// Keeps the checkout's total and an order's progress fresh. Every page works without it.
"use strict";

// The server renders the whole page; only its [data-live] parts whose words changed are taken.
function refresh(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.textContent !== part.textContent) part.replaceChildren(...fresh.childNodes);
  }
  if (document.activeElement === document.body) document.getElementById(focused)?.focus();
}

async function load(url, options) {
  try {
    const response = await fetch(url, options);
    const isPage = response.ok || response.status === 429; // which says what the limit is
    return isPage && !response.redirected ? await response.text() : null;
  } catch {
    return null; // offline for now, and the page stays as it is
  }
}

function followOrder() {
  const progress = document.querySelector("[data-poll]");
  if (!progress) return;
  setTimeout(async () => {
    const html = document.hidden ? null : await load(progress.dataset.poll);
    if (html) refresh(html);
    followOrder();
  }, progress.dataset.seconds * 1000);
}

function followCheckout(form) {
  let latest = 0;
  async function reprice() {
    const turn = ++latest;
    const body = new URLSearchParams([...new FormData(form), ["update", ""]]);
    const html = await load(form.action, { method: "POST", body });
    if (html && turn === latest) refresh(html);
  }
  // The country may have been chosen before this ran, or put back by the browser.
  window.addEventListener("pageshow", () => {
    if (!form.elements.country.selectedOptions[0].defaultSelected) reprice();
  });
  form.addEventListener("change", ({ target }) => {
    if (["country", "region", "shipping_method", "coupon", "billing"].includes(target.name)) reprice();
  });
  form.addEventListener("submit", (event) => {
    latest++; // the total that is being sent must stay the one that was seen
    if (event.submitter?.name === "update") {
      event.preventDefault();
      reprice();
    }
  });
  form.elements.coupon.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    reprice();
  });
}

followOrder();
document.querySelectorAll("form#checkout").forEach(followCheckout);
